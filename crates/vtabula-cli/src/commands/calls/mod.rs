//! `vtabula calls`.

pub mod json;
pub mod text;

use std::path::{Path, PathBuf};

use vtabula_profile::{Program, RECORD_WITH_CALLGRIND, RECORD_WITH_PERF, Usage};
use vtabula_scan::Options;
use vtabula_scan::analysis::calls::{self, CallSite};
use vtabula_scan::model::{FileAddress, Name};

use crate::Status;
use crate::input::{self, Input, Profile};
use crate::render::{self, Output};
use crate::view::LanguageFilter;

/// List virtual call sites and their targets; with a profile, which are hot and what would help
#[derive(clap::Args)]
#[command(after_help = format!(
    "Record a profile with either of:\n  {RECORD_WITH_CALLGRIND}\n  {RECORD_WITH_PERF}"
))]
pub struct Args {
    /// An executable, shared library, object file or archive
    file: PathBuf,

    #[command(flatten)]
    profile: Profile,

    /// Show only sites in functions whose name contains this text, in any case
    #[arg(long, value_name = "TEXT")]
    function: Option<String>,

    /// Show only sites whose class, trait or method, or one of whose targets, contains this text
    #[arg(long = "type", value_name = "TEXT")]
    type_name: Option<String>,

    /// Show only the site at this address or returning to it, or those of the function that starts there
    #[arg(long, value_parser = parse_address)]
    address: Option<FileAddress>,

    #[command(flatten)]
    language: LanguageFilter,

    /// How many sites to show; 0 for all, which is the default without a profile. JSON always has all
    #[arg(long, value_name = "SITES")]
    top: Option<usize>,

    /// Name every target of each site
    #[arg(long)]
    targets: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: Input,
}

/// Unless told, the text shows no more of a profile's sites, and none with less of the run.
const MOST_HOT_SITES: usize = 10;
const NOTABLE_SHARE: f64 = 0.001;

fn parse_address(text: &str) -> Result<FileAddress, &'static str> {
    let digits = text.strip_prefix("0x").unwrap_or(text);
    u64::from_str_radix(digits, 16).map(FileAddress).or(Err("write it in hexadecimal: 0x1344"))
}

pub fn run(args: Args, out: &mut Output) -> anyhow::Result<Status> {
    match args.profile.path() {
        Some(profile) => rank(&args, profile, out)?,
        None => list(&args, out)?,
    }
    Ok(Status::Done)
}

fn list(args: &Args, out: &mut Output) -> anyhow::Result<()> {
    let filter = Filter::of(args);
    let (listing, problem) =
        args.input.analyse_one(&args.file, Options::default(), |image, model| {
            let mut sites = calls::find(image, &model);
            let total = sites.len();
            sites.retain(|site| filter.admits(site, None, model.image_base));
            let problem = calls::add_sources(image, &mut sites).err();
            (text::Listing { path: &args.file, model, sites, total }, problem)
        })?;
    args.input.ensure_debug_files_used()?;
    if let Some(problem) = problem {
        render::warning(format_args!("{}: {problem}", args.file.display()));
    }
    if args.json {
        out.json(&json::Calls::found(&listing.sites));
    } else {
        text::print_listing(out, &listing, args.extent(usize::MAX));
    }
    Ok(())
}

fn rank(args: &Args, profile: &Path, out: &mut Output) -> anyhow::Result<()> {
    let run = args.input.analyse_one(&args.file, Options::default(), |image, model| {
        input::measure(Program::new(&args.file, image, &model), profile)
    })??;
    args.input.ensure_debug_files_used()?;
    let filter = Filter::of(args);
    let sites = run.sites.iter().filter(|site| filter.admits(&site.call, Some(&site.usage), 0));
    let sites: Vec<_> = sites.collect();
    if args.json {
        out.json(&json::Calls::measured(&run, &sites));
    } else {
        let notable = sites.iter().take_while(|site| site.usage.share >= NOTABLE_SHARE).count();
        text::print_run(out, &run, &sites, args.extent(notable.clamp(1, MOST_HOT_SITES)));
    }
    Ok(())
}

impl Args {
    fn extent(&self, default_sites: usize) -> text::Extent {
        let sites = match self.top {
            None => default_sites,
            Some(0) => usize::MAX,
            Some(sites) => sites,
        };
        text::Extent { sites, has_all_targets: self.targets }
    }
}

/// The options that choose sites, with their texts in lower case.
struct Filter {
    function: Option<String>,
    type_name: Option<String>,
    address: Option<FileAddress>,
    language: LanguageFilter,
}

impl Filter {
    fn of(args: &Args) -> Self {
        Self {
            function: args.function.as_deref().map(str::to_lowercase),
            type_name: args.type_name.as_deref().map(str::to_lowercase),
            address: args.address,
            language: args.language,
        }
    }

    /// In a PE file, the address may be relative to `image_base`.
    fn admits(&self, site: &CallSite, usage: Option<&Usage>, image_base: u64) -> bool {
        let contains =
            |name: Option<&str>, text| name.is_some_and(|it| it.to_lowercase().contains(text));
        let is_at = |FileAddress(address)| {
            let places = [Some(site.address), site.function_address];
            let returns = (!site.is_tail_call).then_some(site.return_address);
            let mut places = places.into_iter().chain([returns]).flatten();
            places.any(|place| place.0 == address || place.0.wrapping_sub(image_base) == address)
        };
        let is_of_type = |text| {
            let targets: Vec<Option<&Name>> = match usage {
                Some(usage) => usage.targets.iter().map(|it| it.name.as_ref()).collect(),
                None => {
                    let possible = site.targets.as_deref().unwrap_or_default();
                    possible.iter().map(|it| it.name.as_ref()).collect()
                }
            };
            contains(text::method(site).as_deref(), text)
                || targets.into_iter().any(|name| contains(name.map(|it| &**it), text))
        };
        self.language.admits_unsure(site.language)
            && self.address.is_none_or(is_at)
            && self.function.as_deref().is_none_or(|text| contains(site.function.as_deref(), text))
            && self.type_name.as_deref().is_none_or(is_of_type)
    }
}
