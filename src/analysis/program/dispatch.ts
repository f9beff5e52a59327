// Which methods a call on an instance can reach.
import type { Class, Fn } from "../ir/ir.js";
import type { Program } from "./program.js";

export interface Dispatch {
  readonly targets: readonly Fn[];
  /** Why the call may also reach code that is not among the targets. */
  readonly gap: string | undefined;
}

export function accepts(fn: Fn, count: number | undefined): boolean {
  if (count === undefined || !fn.module.dialect.enforcesTypes) return true;
  return fn.parameters.at(-1)?.gathers ? count >= fn.parameters.length - 1 : count === fn.parameters.length;
}

/** `#a` in JavaScript and `__a` in Python mean another member in each class. */
export function isClassPrivate(name: string): boolean {
  return /^(#|__(?!.*__$))/.test(name);
}

function canBeOverridden({ name, isPrivate, isStatic, module }: Fn): boolean {
  return module.dialect.enforcesTypes ? !isPrivate && !isStatic : !isClassPrivate(name);
}

/** The methods that an instance of exactly this class has under a name, with all overloads for this many arguments. */
export function lookUpMethod(program: Program, classes: readonly Class[], name: string, count?: number): Dispatch {
  const targets: Fn[] = [];
  const signatureOf = (fn: Fn): string =>
    fn.module.dialect.enforcesTypes ? fn.parameters.map(({ variable }) => variable.type).join() : "";
  let gap: string | undefined;
  for (const cls of classes) {
    const isOverridden = (fn: Fn): boolean =>
      canBeOverridden(fn) &&
      targets.some(
        (known) =>
          known.owner !== cls &&
          signatureOf(known) === signatureOf(fn) &&
          known.owner &&
          program.ancestry(known.owner).includes(cls),
      );
    const own = (cls.methods.get(name) ?? []).filter((fn) => accepts(fn, count) && !fn.isAbstract && !isOverridden(fn));
    targets.push(...own);
    if (cls.methods.has("")) gap = "its class has a method with a computed name";
    if (targets.length === 0 && program.hasForeignBase(cls) && !cls.initializer.module.dialect.enforcesTypes)
      gap = "a base class outside the tree may define it";
  }
  if (targets.some(({ wrapped }) => wrapped)) gap = "it is decorated, or is an accessor";
  return { targets, gap };
}

const dispatches = new WeakMap<Class, Map<string, Dispatch>>();

/** The same for an instance of the class or of any class below it. */
export function dispatchMethod(program: Program, cls: Class, name: string, count?: number): Dispatch {
  const known = dispatches.get(cls) ?? new Map<string, Dispatch>();
  dispatches.set(cls, known);
  const key = `${name}/${count}`;
  const dispatch = known.get(key) ?? findTargets(program, cls, name, count);
  known.set(key, dispatch);
  return dispatch;
}

function findTargets(program: Program, cls: Class, name: string, count: number | undefined): Dispatch {
  const family = program.progeny(cls);
  const found = family.map((member) => ({ member, ...lookUpMethod(program, program.ancestry(member), name, count) }));
  const isConcrete = (member: Class): boolean =>
    !member.isInterface &&
    !program
      .ancestry(member)
      .some(({ methods }) => methods.get(name)?.some((fn) => fn.isAbstract && fn.owner === member));
  const inherits = found.some(({ member, targets }) => targets.length === 0 && isConcrete(member));
  const targets = [...new Set(found.flatMap((dispatch) => dispatch.targets))];
  const isFinal = targets.length > 0 && targets.every((fn) => fn.isStatic && fn.module.dialect.enforcesTypes);
  const gap =
    found.find((dispatch) => dispatch.gap)?.gap ?? (inherits ? "a class outside the tree may define it" : undefined);
  return { targets, gap: gap ?? (isFinal ? undefined : hiddenImplementation(program, family, name)) };
}

function hiddenImplementation(program: Program, family: readonly Class[], name: string): string | undefined {
  for (const cls of family) {
    const { module } = cls.initializer;
    const blind = program.blindMention(module, cls.name);
    if (blind) return `${blind.path} may extend ${cls.name}, but ${blind.reason}`;
    if (cls.isInterface && mayBeLambda(program, cls)) return `a lambda or a proxy may implement ${cls.name}`;
  }
  const module = family[0]?.initializer.module;
  const strangers = module && !module.dialect.enforcesTypes ? program.names(module).methods.get(name) : [];
  const stranger = strangers.find(
    ({ owner }) =>
      owner &&
      !family.includes(owner) &&
      program.basesOf(owner).some(({ kind }) => kind === "unresolved" || kind === "variable"),
  );
  return stranger && `${stranger.owner?.name}, whose base class is not known, may override it`;
}

/** A lambda gets its type from where it stands, so its file names the interface, or something declared with it. */
function mayBeLambda(program: Program, cls: Class): boolean {
  if (cls.annotations.length > 0 || program.names(cls.initializer.module).calls.get("newProxyInstance").length > 0)
    return true;
  const methods = program.ancestry(cls).flatMap((ancestor) => [...ancestor.methods.values()].flat());
  if (new Set(methods.filter((fn) => fn.isAbstract).map((fn) => fn.name)).size > 1) return false;
  const isIt = (type: string | undefined): boolean => type?.replaceAll("[]", "").split(".").at(-1) === cls.name;
  const takers = program.modules.flatMap(({ functions, classes }) => [
    ...functions.filter((fn) => fn.parameters.some(({ variable }) => isIt(variable.type))).map(({ name }) => name),
    ...classes.flatMap(({ fieldTypes }) => [...fieldTypes].filter(([, type]) => isIt(type)).map(([name]) => name)),
    ...classes.flatMap(({ statics }) => [...statics.values()].filter(({ type }) => isIt(type)).map(({ name }) => name)),
  ]);
  return program.modules.some(
    ({ wordsNearLambdas }) => wordsNearLambdas && [cls.name, ...takers].some((word) => wordsNearLambdas.has(word)),
  );
}

const contested = new WeakMap<Class, string | undefined>();

/** A name that a nested Java class inherits and that a class around it declares too. The IR takes it for the outer one. */
export function contestedName(program: Program, cls: Class): string | undefined {
  if (contested.has(cls)) return contested.get(cls);
  const namesOf = ({ methods, statics, fieldTypes }: Class): string[] => [
    ...methods.keys(),
    ...statics.keys(),
    ...fieldTypes.keys(),
  ];
  const inherited = program.ancestry(cls).slice(1);
  const outer = new Set<string>();
  for (let fn = cls.initializer.parent; fn; fn = fn.parent)
    if (fn.owner && !inherited.includes(fn.owner)) for (const name of namesOf(fn.owner)) outer.add(name);
  for (const name of namesOf(cls)) outer.delete(name);
  contested.set(
    cls,
    inherited.flatMap(namesOf).find((name) => outer.has(name)),
  );
  return contested.get(cls);
}
