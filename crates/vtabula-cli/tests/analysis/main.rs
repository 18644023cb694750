//! `vtabula size` and `vtabula check`, on fixtures built here and on real libraries.

mod builds;
mod check_construction;
mod check_destructors;
mod check_opportunities;
mod damage;
mod debug_files;
mod libraries;
mod size_experiment;
mod size_report;
#[path = "../support/mod.rs"]
mod support;
mod windows;
mod without_rtti;
