const MAX_REDIRECTS = 3;

/** Posts an event to a customer's endpoint. `post(url, body)` answers with `{ status, location }`. */
export async function deliver(event, endpoint, { allowedHosts, post }) {
  const isAllowed = (url) => url.protocol === "https:" && allowedHosts.includes(url.hostname);
  let url = new URL(endpoint);
  if (!isAllowed(url)) return { delivered: false, reason: "host not allowed" };
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects += 1) {
    const response = await post(url, JSON.stringify(event));
    if (!response.location) return { delivered: response.status < 300, to: url.href };
    url = new URL(response.location, url);
  }
  return { delivered: false, reason: "too many redirects" };
}
