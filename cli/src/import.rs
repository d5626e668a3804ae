//! `walscope import`.

use std::io::{self, Write};
use std::path::PathBuf;

use walscope_core::import::import;

use crate::Status;
use crate::source::Source;

#[derive(clap::Args)]
pub struct Args {
    /// Later files override earlier ones, and postgresql.auto.conf is read last; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn main(args: &Args) -> io::Result<Status> {
    let scenario =
        args.files.iter().map(|path| Source::read(path)).collect::<Result<Vec<_>, _>>().and_then(
            |sources| {
                let files: Vec<_> =
                    sources.iter().map(|source| (&*source.name, &*source.text)).collect();
                import(&files).map_err(|(file, error)| sources[file].explain(&error))
            },
        );
    match scenario {
        Ok(text) => io::stdout().write_all(text.as_bytes()).map(|()| Status::Passed),
        Err(error) => {
            eprintln!("{error}");
            Ok(Status::Error)
        }
    }
}
