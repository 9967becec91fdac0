/** Parses WGSL's directives, declarations and statements. */
import type { Location } from "../../../ir/location.js";
import { invalid, unsupported } from "../../common/errors.js";
import type {
  Assertion,
  Attribute,
  Attributes,
  Block,
  Clause,
  Declaration,
  Expression,
  Field,
  FunctionDeclaration,
  If,
  Loop,
  Program,
  Statement,
  Switch,
  Variable,
} from "../syntax.js";
import { COMPOUND_OPERATORS, ExpressionParser } from "./expressions.js";
import { tokenize } from "./lexer.js";
import { ATTRIBUTES, EXTENSIONS, LANGUAGE_FEATURES, SEVERITIES, type Site } from "./words.js";

const DIRECTIVES = ["enable", "requires", "diagnostic"];
const LOCAL_KINDS = ["var", "let", "const"];
const NONE: Attributes = new Map();

export function parse(text: string, name: string): Program {
  return new Parser(tokenize(text, name)).program();
}

function checkSite(attributes: Attributes, site: Site): Attributes {
  for (const [name, { location }] of attributes) {
    const fits = name === "diagnostic" ? site === "fn" : ATTRIBUTES.get(name)!.sites.includes(site);
    if (!fits) throw invalid(`@${name} cannot stand here`, location);
  }
  return attributes;
}

class Parser extends ExpressionParser {
  program(): Program {
    const enabled = new Set<string>();
    const severities = new Map<string, string>();
    while (DIRECTIVES.includes(this.current.text)) {
      if (this.accept("enable")) for (const name of this.features(EXTENSIONS)) enabled.add(name);
      else if (this.accept("requires")) this.features(LANGUAGE_FEATURES);
      else {
        this.next();
        this.diagnostic(severities);
        this.expect(";");
      }
    }
    const declarations = new Map<Declaration, Map<string, Location>>();
    while (this.current.kind !== "end") {
      this.mentions = new Map();
      if (!this.accept(";")) declarations.set(this.declaration(), this.mentions);
    }
    return { enabled, declarations };
  }

  private features(known: ReadonlySet<string>): string[] {
    if (this.at(";")) this.expected("a name");
    return this.listUntil(";", () => {
      const { text, location } = this.word();
      if (known.has(text)) return text;
      throw unsupported(`the extension "${text}"`, location, `there are ${[...known].join(", ")}`);
    });
  }

  /** Only checked, as Heddle gives none of the diagnostics that can be filtered. */
  private diagnostic(severities: Map<string, string>): void {
    this.expect("(");
    if (!SEVERITIES.has(this.current.text)) this.expected("error, warning, info or off");
    const { text: severity, location } = this.next();
    this.expect(",");
    let rule = this.word().text;
    if (this.accept(".")) rule += `.${this.word().text}`;
    this.accept(",");
    this.expect(")");
    if ((severities.get(rule) ?? severity) !== severity) {
      throw invalid(`"${rule}" already has another severity`, location);
    }
    severities.set(rule, severity);
  }

  private attributes(): Attributes {
    if (!this.at("@")) return NONE;
    const attributes = new Map<string, Attribute>();
    const severities = new Map<string, string>();
    while (this.accept("@")) {
      const { text: name, location } = this.word();
      if (name === "diagnostic") this.diagnostic(severities);
      else if (attributes.has(name)) throw invalid(`@${name} is given twice`, location);
      const args = name === "diagnostic" ? [] : this.attributeArguments(name, location);
      attributes.set(name, { args, location });
    }
    return attributes;
  }

  private attributeArguments(name: string, location: Location): Expression[] {
    const rule = ATTRIBUTES.get(name);
    if (!rule) throw invalid(`there is no attribute @${name}`, location);
    const { least, most, takesWords } = rule;
    if (most === 0) return [];
    this.expect("(");
    const args = this.listUntil(")", (): Expression => {
      if (!takesWords) return this.expression();
      const word = this.word();
      return { kind: "name", name: word.text, template: [], location: word.location };
    });
    if (args.length >= least && args.length <= most) return args;
    const count = most === 1 ? "one argument" : `${least} to ${most} arguments`;
    throw invalid(`@${name} takes ${count}`, location);
  }

  private declaration(): Declaration {
    const attributes = this.attributes();
    const { text: keyword, location } = this.current;
    const takesAttributes = keyword === "fn" || keyword === "var" || keyword === "override";
    checkSite(attributes, takesAttributes ? keyword : "other");
    if (this.accept("fn")) return this.locals.within(() => this.function(attributes));
    if (this.accept("struct")) {
      const name = this.identifier();
      this.expect("{");
      const members = this.listUntil("}", () => this.field("member"));
      return { kind: "struct", name: name.text, members, location: name.location };
    }
    if (this.accept("alias")) {
      const name = this.identifier();
      this.expect("=");
      return this.ended({ kind: "alias", name: name.text, type: this.name(), location });
    }
    if (keyword === "const_assert") return this.ended(this.assertion());
    if (["var", "const", "override"].includes(keyword)) {
      return this.ended(this.variable(attributes));
    }
    if (keyword === "let") throw invalid(`"let" must be in a function`, location, `use "const"`);
    if (!DIRECTIVES.includes(keyword)) this.expected("a declaration");
    throw invalid(`"${keyword}" must come before every declaration`, location);
  }

  private ended<const T>(node: T): T {
    this.expect(";");
    return node;
  }

  private assertion(): Assertion {
    const { location } = this.next();
    return { kind: "const_assert", condition: this.expression(), location };
  }

  private field(site: Site): Field {
    const attributes = checkSite(this.attributes(), site);
    const { text: name, location } = this.identifier();
    this.expect(":");
    return { name, type: this.name(), attributes, location };
  }

  private variable(attributes: Attributes): Variable {
    const kind = this.next().text as Variable["kind"];
    const template = kind === "var" ? this.template() : [];
    const { text: name, location } = this.identifier();
    const type = this.accept(":") ? this.name() : undefined;
    const needsValue = kind === "let" || kind === "const" || !type;
    if (needsValue && !this.at("=")) this.expected(type ? `"="` : `a type or "="`);
    const initializer = this.accept("=") ? this.expression() : undefined;
    if (!this.locals.isGlobal) this.locals.set(name, true);
    return { kind, name, template, type, initializer, attributes, location };
  }

  private function(attributes: Attributes): FunctionDeclaration {
    const { text: name, location } = this.identifier();
    this.expect("(");
    const parameters = this.listUntil(")", () => this.field("parameter"));
    const returns = this.accept("->");
    if (returns) checkSite(this.attributes(), "result");
    const result = returns ? this.name() : undefined;
    for (const parameter of parameters) this.locals.set(parameter.name, true);
    return { kind: "fn", name, attributes, parameters, result, body: this.block(), location };
  }

  private skipDiagnostics(): void {
    for (const [name, { location }] of this.attributes()) {
      if (name !== "diagnostic") throw invalid(`@${name} cannot stand here`, location);
    }
  }

  /** Parses `{`, what `inside` takes, and `}`, as one scope. */
  private braced<T>(inside: () => T): T {
    this.skipDiagnostics();
    this.expect("{");
    const result = this.nested(() => this.locals.within(inside));
    this.expect("}");
    return result;
  }

  private block(): Block {
    return this.braced(() => this.statements());
  }

  private statements(stop = "}"): Statement[] {
    const statements: Statement[] = [];
    while (!this.at("}") && !this.at(stop)) {
      if (!this.accept(";")) statements.push(this.statement());
    }
    return statements;
  }

  private statement(): Statement {
    const hasAttributes = this.at("@");
    this.skipDiagnostics();
    const { text, location } = this.current;
    if (text === "{") return { kind: "block", body: this.block(), location };
    if (text === "if") return this.if();
    if (text === "switch") return this.switch();
    if (text === "for") return this.locals.within(() => this.for());
    if (this.accept("loop")) return this.braced(() => this.loop(location));
    if (this.accept("while")) {
      const condition = this.expression();
      return { kind: "loop", condition, body: this.block(), continuing: [], location };
    }
    if (hasAttributes) this.expected("a block, branch or loop after the attribute");
    if (text === "const_assert") return this.ended(this.assertion());
    if (this.accept("return")) {
      const value = this.at(";") ? undefined : this.expression();
      return this.ended({ kind: "return", value, location });
    }
    if (text !== "break" && text !== "continue" && text !== "discard") {
      return this.ended(this.simpleStatement());
    }
    this.next();
    if (text === "break" && this.at("if")) {
      throw invalid(`"break if" must be the last statement of a continuing block`, location);
    }
    return this.ended({ kind: text, location });
  }

  private simpleStatement(): Statement {
    return LOCAL_KINDS.includes(this.current.text) ? this.variable(NONE) : this.update();
  }

  private update(): Statement {
    const target = this.accept("_") ? undefined : this.unary();
    if (target?.kind === "call" && !this.at("=")) return target;
    const { text, location } = this.current;
    if (this.accept("=")) {
      return { kind: "assign", target, operator: undefined, value: this.expression(), location };
    }
    const operator = text.slice(0, -1);
    const steps = text === "++" || text === "--";
    const compound = text.endsWith("=") && COMPOUND_OPERATORS.includes(operator);
    if (!target || !(steps || compound)) this.expected(`"="`);
    this.next();
    const value = steps ? undefined : this.expression();
    return { kind: "assign", target, operator, value, location };
  }

  private if(): If {
    const { location } = this.next();
    const condition = this.expression();
    const whenTrue = this.block();
    let whenFalse: Block = [];
    if (this.accept("else")) {
      whenFalse = this.at("if") ? [this.nested(() => this.if())] : this.block();
    }
    return { kind: "if", condition, whenTrue, whenFalse, location };
  }

  private switch(): Switch {
    const { location } = this.next();
    const selector = this.expression();
    const clauses: Clause[] = [];
    this.braced(() => {
      while (!this.at("}")) clauses.push(this.clause());
    });
    return { kind: "switch", selector, clauses, location };
  }

  private clause(): Clause {
    const { location } = this.current;
    const selectors: Clause["selectors"][number][] = [];
    if (this.accept("default")) selectors.push("default");
    else {
      this.expect("case");
      do selectors.push(this.accept("default") ? "default" : this.expression());
      while (this.accept(",") && ![":", "{", "@"].includes(this.current.text));
    }
    this.accept(":");
    return { selectors, body: this.block(), location };
  }

  private for(): Loop {
    const { location } = this.next();
    this.expect("(");
    const start = this.ended(this.at(";") ? undefined : this.simpleStatement());
    const condition = this.ended(this.at(";") ? undefined : this.expression());
    const continuing = this.at(")") ? [] : [this.update()];
    this.expect(")");
    const body: Block = [{ kind: "block", body: this.block(), location }];
    return { kind: "loop", start, condition, body, continuing, location };
  }

  private loop(location: Location): Loop {
    const body = this.statements("continuing");
    if (!this.accept("continuing")) return { kind: "loop", body, continuing: [], location };
    return this.braced(() => {
      const continuing = this.statements("break");
      const { location: at } = this.current;
      if (!this.accept("break")) return { kind: "loop", body, continuing, location };
      if (!this.accept("if")) throw invalid(`a continuing block can end only by "break if"`, at);
      return { kind: "loop", body, continuing, breakIf: this.ended(this.expression()), location };
    });
  }
}
