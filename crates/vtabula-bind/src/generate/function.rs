//! One function: its declaration in Rust, and its shim in C++.

use super::types::{Passing, Value};

/// A function as both files write it.
#[derive(Clone)]
pub struct Function {
    pub docs: Vec<String>,
    pub name: String,
    /// The contents of `#[cpp(..)]`, without the shim.
    pub options: Vec<String>,
    pub is_public: bool,
    pub is_safe: bool,
    pub throws: bool,
    /// `rust` is the whole receiver, such as `&self`.
    pub receiver: Option<Value>,
    pub parameters: Vec<(String, Value)>,
    pub result: Value,
}

/// What a shim does. In the text, `self` is the receiver and `@` stands for the arguments.
pub enum Call {
    /// Builds an object of this class.
    Construct(String),
    /// Gives the value of this expression.
    Evaluate(String),
}

impl Function {
    /// A public function without receiver, parameters or result.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            docs: Vec::new(),
            name: name.into(),
            options: Vec::new(),
            is_public: true,
            is_safe: false,
            throws: false,
            receiver: None,
            parameters: Vec::new(),
            result: Value::void(),
        }
    }

    pub fn needs_shim(&self) -> bool {
        let mut values = self.parameters.iter().map(|(_, value)| value).chain([&self.result]);
        values.any(|value| value.passing == Passing::InPlace { needs_shim: true })
    }

    /// Whether it takes an address that Rust does not check, or lends what may not last.
    pub fn has_unchecked_types(&self) -> bool {
        let is_raw = |(_, value): &(String, Value)| {
            value.rust == "VaList"
                || ["*const ", "*mut ", "NonNull<", "fn("].iter().any(|it| value.rust.contains(it))
        };
        self.parameters.iter().any(is_raw) || self.result.rust.contains('&')
    }

    /// The lines of the declaration.
    pub fn declaration(&self, shim: Option<&str>) -> Vec<String> {
        let mut lines = docs(&self.docs);
        let shim = shim.map(|symbol| format!("shim = {symbol:?}"));
        lines.extend(attribute(self.options.iter().cloned().chain(shim)));
        let receiver = self.receiver.iter().map(|receiver| receiver.rust.clone());
        let parameters =
            self.parameters.iter().map(|(name, value)| format!("{name}: {}", value.rust));
        let parameters = receiver.chain(parameters).collect::<Vec<_>>().join(", ");
        let result = match (self.throws, self.result.passing) {
            (true, _) => format!(" -> Result<{}>", self.result.rust),
            (false, Passing::Void) => String::new(),
            (false, _) => format!(" -> {}", self.result.rust),
        };
        let visibility = if self.is_public { "pub " } else { "" };
        let safety = if self.is_safe { "safe " } else { "" };
        lines.push(format!("{visibility}{safety}fn {}({parameters}){result};", self.name));
        lines
    }

    /// The definition of the shim, by the contract in `docs/cpp-reference.md`.
    pub fn shim(&self, symbol: &str, call: &Call) -> String {
        let mut parameters = Vec::new();
        let mut arguments = Vec::new();
        for (index, (_, Value { cpp, passing, .. })) in self.parameters.iter().enumerate() {
            let is_direct = *passing == Passing::Direct;
            parameters.push(format!("{cpp}{} a{index}", if is_direct { "" } else { "*" }));
            arguments.push(match cpp.strip_suffix("&&") {
                Some(_) => format!("static_cast<{cpp}>(a{index})"),
                None if is_direct => format!("a{index}"),
                None => format!("static_cast<{cpp}&&>(*a{index})"),
            });
        }
        let arguments = arguments.join(", ");
        let result = &self.result.cpp;
        let (returned, mut body) = match (call, self.result.passing) {
            (Call::Construct(class), _) => (None, format!("::new (result) {class}({arguments});")),
            (Call::Evaluate(text), passing) => {
                let (before, after) = text.rsplit_once('@').unwrap_or((text, ""));
                let value =
                    [before, if text.contains('@') { &arguments } else { "" }, after].concat();
                match passing {
                    Passing::Void => (Some("void"), format!("{value};")),
                    Passing::InPlace { .. } => (None, format!("::new (result) {result}({value});")),
                    _ if self.throws => {
                        (None, format!("::new (result) vtabula_holder<{result}>{{{value}}};"))
                    }
                    _ => (Some(result.as_str()), format!("return {value};")),
                }
            }
        };
        let leading = [
            self.throws.then(|| "vtabula_exception* error".to_owned()),
            returned.is_none().then(|| "void* result".to_owned()),
            self.receiver.as_ref().map(|receiver| format!("{} self", receiver.cpp)),
        ];
        let parameters =
            leading.into_iter().flatten().chain(parameters).collect::<Vec<_>>().join(", ");
        if self.throws {
            body = format!("try {{ {body} }} catch (...) {{ vtabula_capture(error); }}");
        }
        let returned = returned.unwrap_or("void");
        format!("extern \"C\" {returned} {symbol}({parameters}) noexcept {{\n  {body}\n}}")
    }
}

/// Doc comments for lines of Markdown.
pub fn docs(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| format!("/// {line}").trim_end().to_owned()).collect()
}

/// `#[cpp(..)]`, unless there are no options.
pub fn attribute(options: impl IntoIterator<Item = String>) -> Option<String> {
    let options = options.into_iter().collect::<Vec<_>>().join(", ");
    (!options.is_empty()).then(|| format!("#[cpp({options})]"))
}

/// `head { lines }`, with the lines indented.
pub fn block(head: &str, lines: Vec<String>) -> Vec<String> {
    let indent = |line: String| if line.is_empty() { line } else { format!("    {line}") };
    let mut block = vec![format!("{head} {{")];
    block.extend(lines.into_iter().map(indent).chain(["}".to_owned()]));
    block
}

/// Groups of lines, with a blank line between each two.
pub fn paragraphs(mut groups: Vec<Vec<String>>) -> Vec<String> {
    groups.retain(|group| !group.is_empty());
    groups.join(&String::new())
}
