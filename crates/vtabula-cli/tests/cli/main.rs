//! The command, run as its users run it.

#[path = "../support/mod.rs"]
mod support;

mod browser;
mod calls;
mod cargo;
mod inspect;
mod layout;
mod manual;
mod report;
mod report_views;
mod shell;
mod textbook;
