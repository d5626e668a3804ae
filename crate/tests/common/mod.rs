//! Scenario in, verdict out.

// Each test file uses its own part of this.
#![allow(dead_code)]

use walscope_core::scenario::limits;
use walscope_core::session::{Report, run_scenario};

/// A scenario, from statements that `;` or a line break separates.
pub fn text(statements: &str) -> String {
    statements.split([';', '\n']).map(|statement| statement.trim().to_owned() + "\n").collect()
}

pub fn report(statements: &str) -> Report {
    run_scenario(&text(statements), limits::EVENTS)
}

/// Why a scenario did not pass: it needs at least one `expect`, and all of them to hold.
pub fn faults(report: &Report) -> Option<String> {
    let failed: Vec<_> = report.expects.iter().filter(|check| !check.ok).collect();
    let passed = report.error.is_none() && failed.is_empty() && !report.expects.is_empty();
    (!passed).then(|| format!("{:?} {failed:#?}", report.error))
}

#[track_caller]
pub fn check(statements: &str) {
    if let Some(faults) = faults(&report(statements)) {
        panic!("{faults}\n{}", text(statements));
    }
}
