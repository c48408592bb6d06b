//! Pieces of a grammar in llama.cpp's GBNF, which holds a model to the calls that it can make.

use serde_json::Value;

use crate::executor::ToolSpec;

/// The rules that the pieces refer to.
pub const COMMON_RULES: &str = r#"
string ::= "\"" ([^"\\\x00-\x1F] | "\\" ["\\nt])* "\""
whole ::= "0" | [1-9] [0-9]{0,15}
integer ::= "-"? whole
number ::= integer ("." [0-9]{1,15})?
boolean ::= "true" | "false"
null ::= "null"
array ::= "[" (value ("," " "? value)*)? "]"
object ::= "{" (member ("," " "? member)*)? "}"
member ::= string ":" " "? value
value ::= string | number | boolean | null | array | object
"#;

pub fn literal(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\x{:02X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

pub fn any_of(choices: impl IntoIterator<Item = String>) -> String {
    format!("({})", choices.into_iter().collect::<Vec<_>>().join(" | "))
}

/// A call of `tool` in the form that `notation` reads.
pub fn call(tool: &ToolSpec) -> String {
    let args = fields(&tool.parameters, |name| format!("{name}="));
    format!("{} {args} \")\"", literal(&format!("{}(", tool.name)))
}

/// The required fields in their order, and then any of the others.
fn fields(schema: &Value, label: fn(&str) -> String) -> String {
    let (mut required, mut optional) = (Vec::new(), Vec::new());
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let is_required = schema["required"].as_array().is_some_and(|names| names.iter().any(|each| each == name));
        let field = format!("{} {}", literal(&label(name)), value(property));
        if is_required { required.push(field) } else { optional.push(field) }
    }
    let (first, count) = (required.join(" \", \" "), optional.len());
    match (required.is_empty(), any_of(optional)) {
        _ if count == 0 => first,
        (true, any) if count == 1 => format!("{any}?"),
        (true, any) => format!("({any} (\", \" {any})*)?"),
        (false, any) => format!("{first} (\", \" {any})*"),
    }
}

/// `schema` has only the plain keywords of a [`ToolSpec`]. Ranges are left for the gate to check.
fn value(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return any_of(choices.iter().map(|choice| literal(&choice.to_string())));
    }
    if let Some(options) = schema["anyOf"].as_array() {
        return any_of(options.iter().map(value));
    }
    let of_type = |kind: &Value| match kind.as_str() {
        Some("array") if schema["items"].is_object() => {
            format!("\"[\" ({0} (\", \" {0})*)? \"]\"", value(&schema["items"]))
        }
        Some("object") if schema["properties"].is_object() => {
            format!("\"{{\" {} \"}}\"", fields(schema, |name| format!("{}: ", Value::from(name))))
        }
        Some(kind) => kind.to_owned(),
        None => "value".to_owned(),
    };
    any_of(schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice).iter().map(of_type))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::executor::tests::tool;

    #[test]
    fn a_call_has_its_required_arguments_and_then_the_others() {
        assert_eq!(call(&tool("timer_set")), r#""timer_set(" "seconds=" (integer) (", " ("label=" (string)))* ")""#);
        assert_eq!(call(&tool("undo")), r#""undo("  ")""#);
    }

    #[test]
    fn a_name_cannot_break_out_of_its_literal() {
        assert_eq!(literal("a\" | \\\n"), r#""a\" | \\\x0A""#);
    }
}
