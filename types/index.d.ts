/** The result of one `expect`. */
export interface Check {
  line: number;
  ok: boolean;
  /** The subject, the property and its argument. */
  query: string;
  /** The operator and the value. */
  expected: string;
  actual: string;
}

/** What `walscope run --json` prints. */
export interface Report {
  /** Whether the scenario ran to its end and every `expect` held. */
  ok: boolean;
  title: string | null;
  /** How many events the scheduler ran. */
  events: number;
  /** A hash of the whole trace. */
  digest: string;
  expects: Check[];
  outcomes: { label: string; value: string }[];
  /** Why it could not be parsed or run to its end. */
  error: { message: string; span: { line: number; column: number; length: number } } | null;
}

/** Runs a scenario to its end. A faulty scenario resolves too, with `error` set. */
export function runScenario(text: string, options?: { maxEvents?: number }): Promise<Report>;
