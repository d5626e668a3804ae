//! `walscope run` and `walscope import`, as a shell sees them.

use std::io::Write;
use std::process::{Command, Stdio};

/// The exit code, and all that was printed.
fn walscope(args: &[&str], input: &[u8]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_walscope"));
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn run_exits_by_what_went_wrong_and_says_where() {
    for (text, code, words) in [
        (&b"primary a\nexpect a role = primary"[..], 0, "ok"),
        (b"primary a\nexpect a role = down", 1, "-:2"),
        (b"primary a\npromote a", 2, "-:2:1: error: cannot promote server"),
        (b"primary a\ncrash b", 2, "-:2:7: error: no node is named \"b\""),
        (b"primary a\nsay '\xff'", 2, "-:2: this is not UTF-8"),
    ] {
        let (status, output) = walscope(&["run", "-"], text);
        assert!(status == code && output.contains(words), "{status}: {output}");
    }
    assert_eq!(walscope(&["run", "no-such.scenario"], b"").0, 2);
}

#[test]
fn what_import_prints_can_be_run() {
    let (status, scenario) = walscope(&["import", "-"], b"synchronous_standby_names = 'east'\n");
    assert_eq!(status, 0);
    let checked = scenario + "expect pg1 sync_state east = sync\n";
    let (status, json) = walscope(&["run", "--json", "-"], checked.as_bytes());
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!((status, &report["expects"][0]["actual"]), (0, &"sync".into()));
    assert_eq!(walscope(&["import", "-"], b"wal_keep_size = 1 GB").0, 2);
}
