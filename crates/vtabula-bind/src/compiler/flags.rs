//! Compiler flags, in GCC's spelling and in Microsoft's.

/// Flags that change what a header means, with their value attached or as the next word.
const WITH_VALUE: [&str; 12] = [
    "-I",
    "-D",
    "-U",
    "-F",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-iframework",
    "-include",
    "-imacros",
    "-isysroot",
    "--sysroot",
];
/// The starts of other such flags, which are one word.
const ALONE: [&str; 9] = [
    "-std=",
    "-stdlib=",
    "-nostdinc",
    "-nostdlibinc",
    "-resource-dir=",
    "--gcc-",
    "-pthread",
    "-O",
    "-m",
];
/// The same, after `-f` or `-fno-`.
const FEATURES: [&str; 19] = [
    "rtti",
    "exceptions",
    "short-",
    "pack-struct",
    "signed-char",
    "unsigned-char",
    "char8_t",
    "ms-",
    "aligned-",
    "sized-deallocation",
    "fast-math",
    "finite-math-only",
    "coroutines",
    "gnu-keywords",
    "sanitize=",
    "PIC",
    "pic",
    "PIE",
    "pie",
];
/// Flags whose next word is a flag for some other tool.
const FOR_ANOTHER_TOOL: [&str; 4] = ["-mllvm", "-Xclang", "-Xassembler", "-Xlinker"];

/// Flags that have a fixed spelling for both kinds of compiler. Microsoft's may start with `-` or `/`.
const SAME: [(&str, &str); 13] = [
    ("-fno-rtti", "GR-"),
    ("-frtti", "GR"),
    ("-fno-exceptions", "EHs-c-"),
    ("-fexceptions", "EHsc"),
    ("-funsigned-char", "J"),
    ("-fchar8_t", "Zc:char8_t"),
    ("-fms-runtime-lib=dll", "MD"),
    ("-fms-runtime-lib=dll_dbg", "MDd"),
    ("-fms-runtime-lib=static", "MT"),
    ("-fms-runtime-lib=static_dbg", "MTd"),
    ("-mavx", "arch:AVX"),
    ("-mavx2", "arch:AVX2"),
    ("-std=c++23", "std:c++latest"),
];
/// The same for flags that take a value.
const SAME_WITH_VALUE: [(&str, &str); 9] = [
    ("-I", "I"),
    ("-D", "D"),
    ("-U", "U"),
    ("-include", "FI"),
    ("-isystem", "I"),
    ("-isystem", "imsvc"),
    ("-isystem", "external:I"),
    ("-fpack-struct=", "Zp"),
    ("-std=", "std:"),
];

/// Those of a GCC-like compiler's flags that libclang must see as well, each as one word.
pub fn meaningful(words: &[String]) -> Vec<String> {
    let words = words.iter().flat_map(|word| match word.strip_prefix("-Wp,") {
        Some(list) => list.split(',').collect(),
        None => vec![word.as_str()],
    });
    let mut words = words.filter(|&word| word != "-Xpreprocessor");
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let feature = word.strip_prefix("-fno-").or(word.strip_prefix("-f"));
        if FOR_ANOTHER_TOOL.contains(&word) {
            words.next();
        } else if WITH_VALUE.contains(&word) {
            let joint = if word == "--sysroot" { "=" } else { "" };
            kept.extend(words.next().map(|value| format!("{word}{joint}{value}")));
        } else if WITH_VALUE.iter().chain(&ALONE).any(|start| word.starts_with(start))
            || feature
                .is_some_and(|feature| FEATURES.iter().any(|start| feature.starts_with(start)))
        {
            kept.push(word.to_owned());
        }
    }
    kept
}

/// The words with Microsoft's spellings turned into GCC's, where libclang has a use for them.
pub fn from_msvc(words: &[String]) -> Vec<String> {
    let (mut words, mut translated) = (words.iter(), Vec::new());
    while let Some(word) = words.next() {
        let name = word.strip_prefix(['/', '-']).unwrap_or_default();
        let with_value =
            SAME_WITH_VALUE.iter().find_map(|&(gnu, msvc)| Some((gnu, name.strip_prefix(msvc)?)));
        if let Some(&(gnu, _)) = SAME.iter().find(|&&(_, msvc)| msvc == name) {
            translated.push(gnu.to_owned());
        } else if let Some((gnu, value)) = with_value {
            let value =
                if value.is_empty() { words.next().map_or("", String::as_str) } else { value };
            // Microsoft also takes `/DNAME#VALUE`.
            let value = if gnu == "-D" && !value.contains('=') {
                &value.replacen('#', "=", 1)
            } else {
                value
            };
            translated.push(format!("{gnu}{value}"));
        } else if let Some(clang_flag) = name.strip_prefix("clang:") {
            translated.push(clang_flag.to_owned());
        } else if !word.starts_with('/')
            || translated.last().is_some_and(|last: &String| WITH_VALUE.contains(&last.as_str()))
        {
            translated.push(word.clone());
        }
    }
    translated
}

/// The words with GCC's spellings turned into Microsoft's. Clang-cl gets the rest as clang's own.
pub fn for_msvc(words: &[String], is_clang_cl: bool) -> Vec<String> {
    let (mut words, mut translated) = (words.iter(), Vec::new());
    while let Some(word) = words.next() {
        let with_value =
            SAME_WITH_VALUE.iter().find_map(|&(gnu, msvc)| Some((msvc, word.strip_prefix(gnu)?)));
        if let Some(language) = word.strip_prefix("-std=") {
            translated.push(format!("/std:c++{}", msvc_standard(language)));
        } else if let Some((_, msvc)) = SAME.iter().find(|&&(gnu, _)| gnu == word) {
            translated.push(format!("/{msvc}"));
        } else if let Some((msvc, value)) = with_value {
            let value =
                if value.is_empty() { words.next().map_or("", String::as_str) } else { value };
            translated.push(format!("/{msvc}{value}"));
        } else if is_clang_cl && (word.starts_with("-f") || word.starts_with("-m")) {
            translated.push(format!("/clang:{word}"));
        } else if word != "-pthread" {
            translated.push(word.clone());
        }
    }
    translated
}

/// The nearest version that Microsoft's compiler has to one such as `gnu++2a`.
fn msvc_standard(language: &str) -> &'static str {
    match language.rsplit("++").next() {
        Some("98" | "03" | "0x" | "11" | "1y" | "14") => "14",
        Some("1z" | "17") => "17",
        Some("2a" | "20") => "20",
        _ => "latest",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn libclang_gets_what_changes_a_header() {
        let line = "g++ -Wall -Wp,-DA,-MD,out.d -Xpreprocessor -DB -D C -march=haswell -mllvm -mx -g \
                    --sysroot /r -fno-rtti -fplugin=p.so -iquote q";
        assert_eq!(
            meaningful(&words(line)),
            words("-DA -DB -DC -march=haswell --sysroot=/r -fno-rtti -iquoteq")
        );
    }

    #[test]
    fn flags_are_translated_both_ways() {
        let msvc =
            words("/DA /D B#2 -MD /W4 /I /inc /GR- /std:c++20 /clang:-fshort-enums -isystem /sys");
        let gnu = "-DA -DB=2 -fms-runtime-lib=dll -I/inc -fno-rtti -std=c++20 -fshort-enums -isystem /sys";
        assert_eq!(from_msvc(&msvc), words(gnu));
        let gnu =
            words("-std=gnu++2a -fno-rtti -isystem sys -include all.h -pthread -fshort-enums /W4");
        assert_eq!(
            for_msvc(&gnu, true),
            words("/std:c++20 /GR- /Isys /FIall.h /clang:-fshort-enums /W4")
        );
    }
}
