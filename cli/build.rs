//! Compiles the library that `walscope verify` preloads into real servers. See `disk_hook.c`.

use std::path::PathBuf;
use std::{env, fs};

const SOURCE: &str = "src/verify/cluster/disk_hook.c";

fn main() {
    println!("cargo::rerun-if-changed={SOURCE}");
    let library =
        PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("disk_hook.so");
    let linux = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux");
    let compile = || {
        let mut compiler = cc::Build::new().debug(false).try_get_compiler().ok()?.to_command();
        compiler.args(["-shared", "-fPIC", SOURCE, "-o"]).arg(&library).arg("-ldl").status().ok()
    };
    if !(linux && compile().is_some_and(|status| status.success())) {
        if linux {
            println!(
                "cargo::warning=could not compile {SOURCE}; verify will skip `stall` and `powerloss`"
            );
        }
        // An empty library means that there is none.
        fs::write(&library, []).expect("OUT_DIR is writable");
    }
}
