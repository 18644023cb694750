use std::io;
use std::path::PathBuf;

/// The command line that records a profile with exact counts.
pub const RECORD_WITH_CALLGRIND: &str =
    "valgrind --tool=callgrind --dump-instr=yes --branch-sim=yes PROGRAM ARGUMENTS";

/// The command line that records a profile of samples. With `-g` alone, fewer sites get targets.
pub const RECORD_WITH_PERF: &str = "perf record -g --call-graph dwarf,1024 PROGRAM ARGUMENTS";

/// A result whose error is this crate's.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a profile cannot be used. Each message follows the profile's name and a colon.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// The file is in neither format.
    #[error(
        "it is neither a callgrind file nor perf data; record one with either of\n  \
         {RECORD_WITH_CALLGRIND}\n  {RECORD_WITH_PERF}"
    )]
    UnknownFormat,

    /// The file has no bytes.
    #[error(
        "it is empty: the program is still running, or was killed, or --separate-threads=yes put \
         the counts in files beside it, which `cat` joins"
    )]
    Empty,

    /// The profiler did not write the file to its end.
    #[error("it is cut short: the profiler is still running, or was killed, or the disk was full")]
    CutShort,

    /// A line of a callgrind file breaks the format.
    #[error("line {line} is damaged: {cause}")]
    DamagedLine {
        /// Its number, from 1.
        line: u64,
        /// What is wrong with it.
        cause: &'static str,
    },

    /// A callgrind file counts by source line alone.
    #[error("it has no instruction addresses; record it with\n  {RECORD_WITH_CALLGRIND}")]
    NoAddresses,

    /// A callgrind file does not count branches.
    #[error("it has no branch counts; record it with\n  {RECORD_WITH_CALLGRIND}")]
    NoBranchCounts,

    /// Perf data breaks the format.
    #[error("the perf data is damaged: {0}")]
    DamagedPerfData(String),

    /// Perf data comes through a pipe.
    #[error("perf data is read twice, so it cannot come through a pipe; save it to a file")]
    PerfDataInPipe,

    /// Perf data is compressed.
    #[error("the perf data is compressed; record it without -z:\n  {RECORD_WITH_PERF}")]
    Compressed,

    /// Perf data has no samples of cycles or of a clock, with their addresses.
    #[error(
        "it has no samples of time (cycles, cpu-clock or task-clock) with instruction addresses; \
         record a longer run with\n  {RECORD_WITH_PERF}"
    )]
    NoSamples,

    /// The binary is not one that these profilers can have seen run.
    #[error("a profile applies only to a linked ELF program or library")]
    NotLinkedElf,

    /// Nothing was counted in any file.
    #[error(
        "it records no time in any program or library; was collection switched off throughout?"
    )]
    NothingRecorded,

    /// The run did not use the binary.
    #[error("the run spent no time in {file}; it spent most in {}", listed(.others))]
    OtherProgram {
        /// The binary's name.
        file: String,
        /// The files that the run did use, the busiest first.
        others: Vec<PathBuf>,
    },

    /// The run used a file of the binary's name, with other code.
    #[error("it is of another build of {file}: {evidence}; record it again, or name that build")]
    OtherBuild {
        /// The binary's name.
        file: String,
        /// What differs.
        evidence: String,
    },
}

fn listed(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ")
}
