//! `vtabula report`.

mod calls;
mod data;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{panic, thread};

use anyhow::ensure;
use serde::Serialize;
use vtabula_profile::{Program, Run};
use vtabula_scan::analysis::check::{CheckReport, check};
use vtabula_scan::analysis::size::{SizeReport, size};
use vtabula_scan::{Model, Options};

use crate::commands::calls::json;
use crate::input::{self, Input, Profile};
use crate::render::Output;
use crate::{Status, files};
use data::Report;

/// Write one self-contained HTML page: hierarchy, tables, sizes, findings and hot calls
#[derive(clap::Args)]
pub struct Args {
    /// An executable, shared library, object file or archive
    file: PathBuf,

    /// The page to write, or - for standard output
    #[arg(short, long, value_name = "PAGE", required_unless_present = "json")]
    output: Option<PathBuf>,

    #[command(flatten)]
    profile: Profile,

    /// Print the tables, sizes, findings and calls as JSON, in place of a page
    #[arg(long, conflicts_with = "output")]
    json: bool,

    #[command(flatten)]
    input: Input,
}

const BEFORE_DATA: &str = concat!(
    include_str!("page/head.html"),
    "<style>\n",
    include_str!("page/style.css"),
    "</style>\n<script id=\"data\" type=\"application/json\">",
);

const AFTER_DATA: &str = concat!(
    "</script>\n<script>\n\"use strict\";\n",
    include_str!("page/data.js"),
    include_str!("page/elements.js"),
    include_str!("page/links.js"),
    include_str!("page/graph.js"),
    include_str!("page/vtable.js"),
    include_str!("page/type.js"),
    include_str!("page/treemap.js"),
    include_str!("page/size.js"),
    include_str!("page/findings.js"),
    include_str!("page/calls.js"),
    include_str!("page/search.js"),
    include_str!("page/main.js"),
    "</script>\n</html>\n",
);

/// Everything that is known of a file.
#[derive(Serialize)]
struct Analysis {
    #[serde(flatten)]
    model: Model,
    size: SizeReport,
    check: CheckReport,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    analysis: &'a Analysis,
    calls: Option<json::Calls<'a>>,
}

impl Args {
    fn analyse(&self) -> anyhow::Result<(Analysis, Option<Run>)> {
        let options = Options::default().with_sources();
        let result = self.input.analyse_one(&self.file, options, |image, model| {
            let program = Program::new(&self.file, image, &model);
            let run = self.profile.path().map(|it| input::measure(program, it)).transpose()?;
            let (size, check) = thread::scope(|scope| {
                let size = scope.spawn(|| size(image, &model));
                let check = check(image, &model);
                (size.join().unwrap_or_else(|panic| panic::resume_unwind(panic)), check)
            });
            anyhow::Ok((Analysis { model, size, check }, run))
        })??;
        self.input.ensure_debug_files_used()?;
        Ok(result)
    }
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    let Some(output) = &args.output else {
        let (analysis, run) = args.analyse()?;
        let calls = run.as_ref().map(|run| json::Calls::measured(run, &Vec::from_iter(&run.sites)));
        out.json(&Json { analysis: &analysis, calls });
        return Ok(Status::Done);
    };
    let is_stdout = output.as_os_str() == "-";
    // The file's debug information is an input too, and swapped arguments are an easy slip.
    ensure!(
        is_stdout || !is_binary(output),
        "cannot write {}: that would destroy a binary file",
        output.display()
    );

    let name = args.file.file_name().unwrap_or_default().display().to_string();
    let (analysis, run) = args.analyse()?;
    let report = Report::new(name, &analysis, run.as_ref());
    // Without a `<`, no name can end the script element or open a comment in it.
    let data = serde_json::to_string(&report)?.replace('<', "\\u003c");
    let page = [BEFORE_DATA, &data, AFTER_DATA].concat();
    if is_stdout {
        out.page(&page);
    } else {
        let inputs = Vec::from_iter([&*args.file].into_iter().chain(args.profile.path()));
        files::write(output, &inputs, page.as_bytes())?;
    }
    Ok(Status::Done)
}

/// Whether a file has a zero among its first bytes, as every binary has and no page.
fn is_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start)).is_ok()
        && start.contains(&0)
}
