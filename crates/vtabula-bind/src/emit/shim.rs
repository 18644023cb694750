//! Prints the functions that Rust calls, by the contract in `docs/cpp-reference.md`.

use crate::plan::model::{Function, Passing, Role, Value};
use crate::plan::support::{AllocatorBody, Call, Lvalue};
use crate::read::facts::{AllocationOperator, AllocatorExtra};

const PRINT_VA_LIST: &str = "[&] { __builtin_va_list copy; __builtin_va_copy(copy, a3); \
    int length = std::vsnprintf(a0, a1, a2, copy); __builtin_va_end(copy); return length; }()";

const FIND: &str = "[&]() -> const void* { auto found = self->find(a0); \
    return found == self->end() ? nullptr : __builtin_addressof(found->second); }()";

pub fn shim(symbol: &str, function: &Function, call: &Call) -> String {
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (index, parameter) in function.parameters.iter().enumerate() {
        let Value { cpp, passing, .. } = &parameter.value;
        let (declared, passed) = match passing {
            Passing::InPlace { .. } => (cpp.pointer(), format!("static_cast<{cpp}&&>(*a{index})")),
            Passing::RvalueReference => (cpp.clone(), format!("static_cast<{cpp}>(a{index})")),
            Passing::Direct | Passing::Void => (cpp.clone(), format!("a{index}")),
        };
        parameters.push(format!("{declared} a{index}"));
        arguments.push(passed);
    }
    let (value, result) = (expression(call, &arguments.join(", ")), &function.result.cpp);
    // Without a returned type, the shim builds its result at `result`.
    let (returned, mut body) = match (call, function.result.passing) {
        (Call::Construct(_), _) => (None, format!("::new (result) {value};")),
        (_, Passing::Void) => (Some(result), format!("{value};")),
        (_, Passing::InPlace { .. }) => (None, format!("::new (result) {result}({value});")),
        _ if function.throws => {
            (None, format!("::new (result) vtabula_holder<{result}>{{{value}}};"))
        }
        _ => (Some(result), format!("return {value};")),
    };
    let mut leading = Vec::new();
    if function.throws {
        leading.push("vtabula_exception* error".to_owned());
    }
    if returned.is_none() {
        leading.push("void* result".to_owned());
    }
    if let Some(receiver) = &function.receiver {
        leading.push(format!("{} self", receiver.cpp));
    }
    let parameters = [leading, parameters].concat().join(", ");
    if function.throws {
        body = format!("try {{ {body} }} catch (...) {{ vtabula_capture(error); }}");
    }
    let returned = returned.map_or("void".to_owned(), ToString::to_string);
    // MSVC's `/EHsc` takes an `extern "C"` function not to throw, unless it says that it may.
    let never_unwinds = function.throws || matches!(function.role, Role::Destructor { .. });
    let unwinding = if never_unwinds { "noexcept" } else { "noexcept(false)" };
    format!("extern \"C\" {returned} {symbol}({parameters}) {unwinding} {{\n  {body}\n}}")
}

/// The parentheses around a callee keep a function-like macro of the same name out.
fn expression(call: &Call, arguments: &str) -> String {
    match call {
        Call::Construct(class) => format!("{class}({arguments})"),
        Call::Destroy(class) => format!("vtabula_destroy<{class}>(self)"),
        Call::Free(name) => format!("(::{name})({arguments})"),
        Call::Friend { name, takes_receiver: false } => format!("{name}({arguments})"),
        Call::Friend { name, .. } if arguments.is_empty() => format!("{name}(*self)"),
        Call::Friend { name, .. } => format!("{name}(*self, {arguments})"),
        Call::Static { class, name } => format!("({class}::{name})({arguments})"),
        Call::Method { name, takes_rvalue: false } => format!("(self->{name})({arguments})"),
        Call::Method { name, takes_rvalue: true } => {
            format!("(vtabula_moved(*self).{name})({arguments})")
        }
        Call::Protected { accessor, is_static: true } => {
            format!("({accessor}::get())({arguments})")
        }
        Call::Protected { accessor, is_static: false } => {
            format!("(self->*{accessor}::get())({arguments})")
        }
        Call::Read(lvalue) => place(lvalue),
        Call::AddressOf(lvalue) => format!("__builtin_addressof({})", place(lvalue)),
        Call::Write(lvalue) => format!("{} = {arguments}", place(lvalue)),
        Call::Standard(method) => format!("self->{method}({arguments})"),
        Call::Element => "a0 < self->size() ? self->data() + a0 : nullptr".to_owned(),
        Call::Contained => "self->has_value() ? __builtin_addressof(**self) : nullptr".to_owned(),
        Call::Find => FIND.to_owned(),
        Call::Insert => format!("self->insert_or_assign({arguments}).second"),
        Call::IsFalse => "!*self".to_owned(),
        Call::PrintVaList => PRINT_VA_LIST.to_owned(),
    }
}

fn place(lvalue: &Lvalue) -> String {
    match lvalue {
        Lvalue::Static { class, name } => format!("{class}::{name}"),
        Lvalue::Object => "*self".to_owned(),
        Lvalue::Global(expression) => format!("({expression})"),
        Lvalue::Field(name) => format!("self->{name}"),
    }
}

pub fn allocator(symbol: &str, operator: AllocationOperator, body: &AllocatorBody) -> String {
    let (word, head, first) = match operator {
        AllocationOperator::New => ("new", format!("void* {symbol}("), "size"),
        AllocationOperator::Delete => ("delete", format!("void {symbol}(void* object, "), "object"),
    };
    let mut opener = String::new();
    let statement = match body {
        AllocatorBody::Own { class, accessor, extras } => {
            if let Some(accessor) = accessor {
                opener =
                    format!("struct {accessor} : {class} {{ using {class}::operator {word}; }};\n");
            }
            let extras = extras.iter().map(|extra| match extra {
                AllocatorExtra::Size => ", size",
                AllocatorExtra::Alignment => ", std::align_val_t(align)",
            });
            let scope = accessor.clone().unwrap_or(class.to_string());
            format!("return {scope}::operator {word}({first}{})", extras.collect::<String>())
        }
        AllocatorBody::Global => format!("return vtabula_{word}({first}, align)"),
    };
    format!(
        "{opener}extern \"C\" {head}std::size_t size, std::size_t align) noexcept {{\n  {statement};\n}}"
    )
}
