# A GitHub Actions workflow for a repository whose root is also the workspace. Copy it to .github/workflows/.
#
# Once, on the main branch: run `findgate init NAME`, and commit policies/, keys/ and journal/ (git ignores the
# private key). Then, in the repository's settings:
#   - make an environment "findgate" that only the main branch may use, and put the contents of keys/NAME.key in
#     its secret FINDGATE_PRIVATE_KEY;
#   - set the variable FINDGATE_PACKAGE to what npm should install: a tarball's address, or a git URL with a commit.
name: findgate

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  FINDGATE_PACKAGE: ${{ vars.FINDGATE_PACKAGE }}

jobs:
  # Needs no key and writes nothing, so it is safe for pull requests from forks.
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      # The journal comes from the base branch: a pull request could bring a journal and a key of its own.
      - uses: actions/checkout@v4
        with: { ref: "${{ github.base_ref }}", path: base, persist-credentials: false }
      - uses: actions/checkout@v4
        with: { path: head, persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - name: Install
        run: |
          npm install --global "$FINDGATE_PACKAGE"
          pipx install 'bandit[sarif]'
      - name: Scan
        working-directory: head
        run: bandit --quiet --recursive . --ini /dev/null --exit-zero --format sarif --output "$RUNNER_TEMP/bandit.sarif"
      - name: Check
        run: findgate check "$RUNNER_TEMP/bandit.sarif" --fail-on medium --workspace base --source head

  # A journal has one line of history, so only this job writes it, and only one run at a time.
  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: findgate
    concurrency: findgate-journal
    permissions:
      contents: write
      security-events: write
    steps:
      # The branch's tip, not the pushed commit: an earlier run may have added to the journal since.
      - uses: actions/checkout@v4
        with: { ref: main }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - name: Install
        run: |
          npm install --global "$FINDGATE_PACKAGE"
          pipx install 'bandit[sarif]'
      - name: Scan
        run: bandit --quiet --recursive . --ini /dev/null --exit-zero --format sarif --output "$RUNNER_TEMP/bandit.sarif"
      - name: Record
        env:
          FINDGATE_PRIVATE_KEY: ${{ secrets.FINDGATE_PRIVATE_KEY }}
        run: |
          findgate repin
          findgate import "$RUNNER_TEMP/bandit.sarif"
          findgate triage
          findgate report --out "$RUNNER_TEMP/handoff"
          findgate status
      # If someone else has written the journal meanwhile, the rebase fails and nothing is pushed.
      - name: Commit the journal
        run: |
          git config user.name findgate
          git config user.email findgate@users.noreply.github.com
          git add journal
          git commit --quiet --message "Record the scan of $(git rev-parse --short HEAD)"
          git pull --quiet --rebase
          git push --quiet
      - uses: github/codeql-action/upload-sarif@v4
        with: { sarif_file: "${{ runner.temp }}/handoff/findings.sarif", category: findgate }
      - uses: actions/upload-artifact@v4
        with: { name: handoff, path: "${{ runner.temp }}/handoff" }
