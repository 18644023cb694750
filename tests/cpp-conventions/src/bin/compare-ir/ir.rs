//! Reads signatures from LLVM's textual IR.

use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Pointer,
    /// By its size in bytes.
    Integer(u64),
    /// A float or a vector, by its size in bytes.
    Float(u64),
    Array(Box<Type>, u64),
    Struct {
        fields: Vec<Type>,
        is_packed: bool,
    },
}

/// A parameter, an argument or a result.
#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Type,
    /// The attributes, and the name or the constant.
    words: Vec<String>,
    /// What a `byval` pointer leads to.
    pub copied: Option<Type>,
}

impl Value {
    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own.split('(').next() == Some(word))
    }

    /// rustc keeps no names in an override. There `this` is the one pointer that is never read.
    pub fn is_this(&self) -> bool {
        self.has("%this") || self.has("readnone")
    }

    pub fn align(&self) -> Option<u64> {
        self.words.iter().skip_while(|word| *word != "align").nth(1)?.parse().ok()
    }
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// The line that it was read from.
    pub text: String,
    /// Such as `x86_thiscallcc`. `None` for C's.
    pub convention: Option<String>,
    pub result: Value,
    pub callee: String,
    pub parameters: Vec<Value>,
}

pub struct Module<'a> {
    named_types: HashMap<&'a str, &'a str>,
    /// The name and the lines of each function, from its `define` on.
    functions: Vec<(&'a str, Vec<&'a str>)>,
}

/// Splits `text` at each `separator` that is outside brackets and quotes.
fn split(text: &str, separator: char) -> Vec<&str> {
    let (mut parts, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0, false);
    for (at, letter) in text.char_indices() {
        match letter {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | '[' | '{' | '<' => depth += 1,
            ')' | ']' | '}' | '>' => depth -= 1,
            _ if letter == separator && depth == 0 => {
                parts.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts.into_iter().map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// What comes before the callee in a `define`, `call` or `invoke`, the callee, and its list.
fn parts_of_call(line: &str) -> Option<(Vec<&str>, &str, &str)> {
    let words = split(line, ' ');
    let at = words.iter().position(|word| word.starts_with(['@', '%']) && word.contains('('))?;
    let call = words[at].trim_end_matches(',').strip_suffix(')')?;
    let name_end =
        if call[1..].starts_with('"') { call[2..].find('"')? + 3 } else { call.find('(')? };
    Some((words[..at].to_vec(), &call[..name_end], &call[name_end + 1..]))
}

impl<'a> Module<'a> {
    pub fn new(text: &'a str) -> Self {
        let named_types = text.lines().filter_map(|line| line.split_once(" = type ")).collect();
        let mut functions = Vec::new();
        let mut lines = text.lines();
        while let Some(head) = lines.find(|line| line.starts_with("define ")) {
            let (_, name, _) = parts_of_call(head).expect("a definition has a name");
            let body = lines.by_ref().take_while(|line| *line != "}");
            functions.push((name, [head].into_iter().chain(body).collect()));
        }
        Self { named_types, functions }
    }

    /// The definition of the first function whose name has all of `pieces`.
    pub fn definition(&self, pieces: &[&str]) -> Option<Signature> {
        self.signature(self.lines(pieces)?[0])
    }

    /// The calls within the first function whose name has all of `pieces`.
    pub fn calls(&self, pieces: &[&str]) -> Vec<Signature> {
        let is_call = |line: &&&str| line.contains(" call ") || line.contains(" invoke ");
        let lines = self.lines(pieces).unwrap_or_default().iter().filter(is_call);
        lines
            .filter(|line| !line.contains("@llvm."))
            .filter_map(|line| self.signature(line))
            .collect()
    }

    fn lines(&self, pieces: &[&str]) -> Option<&[&'a str]> {
        let has_all = |name: &str| pieces.iter().all(|piece| name.contains(piece));
        self.functions.iter().find(|(name, _)| has_all(name)).map(|(_, lines)| &lines[..])
    }

    fn signature(&self, line: &str) -> Option<Signature> {
        let (head, callee, list) = parts_of_call(line)?;
        let (result, before) = head.split_last()?;
        let words: Vec<String> = before.iter().map(|&word| word.to_owned()).collect();
        Some(Signature {
            text: line.trim().to_owned(),
            convention: words.iter().find(|word| word.ends_with("cc")).cloned(),
            result: Value { ty: self.ty(result), words, copied: None },
            callee: callee.to_owned(),
            parameters: split(list, ',').into_iter().map(|text| self.value(text)).collect(),
        })
    }

    fn value(&self, text: &str) -> Value {
        let words = split(text, ' ');
        let copied = words.iter().find_map(|word| word.strip_prefix("byval(")?.strip_suffix(')'));
        Value {
            ty: self.ty(words[0]),
            words: words[1..].iter().map(|&word| word.to_owned()).collect(),
            copied: copied.map(|ty| self.ty(ty)),
        }
    }

    fn ty(&self, text: &str) -> Type {
        let within = |open: &str, close: &str| text.strip_prefix(open)?.strip_suffix(close);
        let fields = |list| split(list, ',').into_iter().map(|field| self.ty(field)).collect();
        let repeated = |text: &str| {
            let (count, element) = text.split_once(" x ").expect("a count and a type");
            (count.parse::<u64>().expect("a count"), self.ty(element))
        };
        if let Some(definition) = self.named_types.get(text) {
            self.ty(definition)
        } else if let Some(list) = within("<{", "}>") {
            Type::Struct { fields: fields(list), is_packed: true }
        } else if let Some(list) = within("{", "}") {
            Type::Struct { fields: fields(list), is_packed: false }
        } else if let Some((count, element)) = within("[", "]").map(repeated) {
            Type::Array(Box::new(element), count)
        } else if let Some((count, Type::Float(size) | Type::Integer(size))) =
            within("<", ">").map(repeated)
        {
            Type::Float(count * size)
        } else {
            match text {
                "void" => Type::Void,
                "ptr" => Type::Pointer,
                "float" => Type::Float(4),
                "double" => Type::Float(8),
                _ => {
                    let bits = text.strip_prefix('i').and_then(|bits| bits.parse::<u64>().ok());
                    Type::Integer(bits.unwrap_or_else(|| panic!("unknown type {text}")).div_ceil(8))
                }
            }
        }
    }
}
