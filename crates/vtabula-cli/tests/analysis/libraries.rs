//! Debian's libraries, against facts from their headers and symbol tables.

use crate::builds::{check, finding, types};
use crate::size_report::assert_adds_up;
use crate::support::Sandbox;

const XERCES: &str = "/usr/lib/x86_64-linux-gnu/libxerces-c-3.2.so";

#[test]
fn xerces() {
    let sandbox = Sandbox::new();
    let (status, report) = check(&sandbox, XERCES);
    assert_eq!(status, 0);
    let leaves = types(&report, "could-be-final");
    assert!(
        leaves.contains(&"xercesc_3_2::DOMTextImpl")
            && !leaves.contains(&"xercesc_3_2::DOMAttrImpl")
    );
    let only = finding(&report, "single-implementor", "xercesc_3_2::XMLFileMgr");
    assert!(only["message"].to_string().contains("PosixFileMgr"));
    // The scanner's buffer can call back into a pure method, but not while it is empty.
    finding(&report, "virtual-call-in-constructor", "xercesc_3_2::XMLScanner");
    // Its header shows this base's destructor to be public and not virtual. The library cannot.
    assert!(
        report["limits"].to_string().contains("XercesNamespaceResolver"),
        "{}",
        report["limits"]
    );

    let size = sandbox.json(&format!("vtabula size --json {XERCES}"));
    assert_adds_up(&size);
    let exported = sandbox.ok(&format!(
        "nm -DS -t d --defined-only {XERCES} | awk '/ _ZT[VT]/ {{ sum += $2 }} END {{ print sum }}'"
    ));
    assert!(size["total"]["table_bytes"].as_u64().unwrap() >= exported.trim().parse().unwrap());
}

#[test]
fn icu() {
    let (status, report) = check(&Sandbox::new(), "/usr/lib/x86_64-linux-gnu/libicui18n.so.72");
    assert_eq!(status, 0);
    let note = finding(&report, "virtual-call-in-constructor", "icu_72::GregorianCalendar");
    assert!(note["message"].to_string().contains("`icu_72::BuddhistCalendar`"), "{note}");
}
