//! The command line of a user's tool.
//!
//! A value is put inside one argv entry. It is never split into several, read by a shell, or taken
//! for an option.

use std::path::PathBuf;

use serde_json::Value;
use stt_common::config::{CommandTool, paths};

use super::SHELLS;
use super::placeholders::{Part, parse};

/// Their arguments are for a system with another home folder.
const REMOTE_RUNNERS: [&str; 7] = [
    "adb", "autossh", "docker", "kubectl", "mosh", "podman", "ssh",
];

pub struct Argv {
    pub program: PathBuf,
    entries: Vec<Vec<Part>>,
}

impl Argv {
    pub fn new(settings: &CommandTool) -> Result<Self, String> {
        let declared = |name: &str| settings.parameters.contains_key(name);
        let mut entries = settings
            .argv
            .iter()
            .map(|entry| parse(entry, &declared))
            .collect::<Result<Vec<_>, _>>()?;
        let has_value = |entry: &Vec<Part>| {
            entry
                .iter()
                .any(|part| matches!(part, Part::Placeholder { .. }))
        };
        if entries.first().is_none_or(has_value) {
            return Err("argv must start with a program, which cannot be a placeholder".into());
        }
        if shell_script(&settings.argv).is_some_and(|script| has_value(&entries[script])) {
            let cause = concat!(
                "a placeholder in a shell script would run as code; pass it as an argument: ",
                r#"["sh", "-c", "echo \"$1\"", "sh", "{value}"]"#,
            );
            return Err(cause.into());
        }
        let may_vanish = |entry: &Vec<Part>| match entry.as_slice() {
            [Part::Placeholder { name, .. }, Part::Literal(rest)] => {
                rest.is_empty() && settings.parameters[name]["optional"] == true
            }
            _ => false,
        };
        for at in 2..entries.len() {
            let previous = &settings.argv[at - 1];
            let follows_option =
                previous.starts_with('-') && previous != "--" && !has_value(&entries[at - 1]);
            if follows_option && may_vanish(&entries[at]) {
                return Err(format!(
                    "without its optional value, `{previous}` would take the next argument; \
                     join the two in one entry, or give a default"
                ));
            }
        }
        expand_home(&mut entries, &settings.argv);
        entries.remove(0);
        Ok(Self {
            program: paths::expand_home(&settings.argv[0]),
            entries,
        })
    }

    pub fn fill(&self, values: &Value) -> Result<Vec<String>, String> {
        let mut argv: Vec<String> = Vec::new();
        'entries: for entry in &self.entries {
            let mut filled = String::new();
            for part in entry {
                let (name, form) = match part {
                    Part::Literal(text) => {
                        filled.push_str(text);
                        continue;
                    }
                    Part::Placeholder { name, form } => (name, form),
                };
                let Some(value) = form.write(&values[name]) else {
                    continue 'entries;
                };
                if value.contains('\0') {
                    return Err(format!(
                        "{name} holds a NUL character, which no program can be given"
                    ));
                }
                filled.push_str(&value);
            }
            let written_as_option =
                matches!(entry.first(), Some(Part::Literal(text)) if text.starts_with('-'));
            if filled.starts_with('-')
                && !written_as_option
                && !argv.iter().any(|earlier| earlier == "--")
            {
                let cause = "a value that starts with `-` would be read as an option; \
                             to allow it, put \"--\" before it in argv";
                return Err(cause.into());
            }
            argv.push(filled);
        }
        Ok(argv)
    }
}

/// A `~/` stays as it is wherever something else will read it: in a script, or on another system.
fn expand_home(entries: &mut [Vec<Part>], argv: &[String]) {
    let script = shell_script(argv);
    let local = argv
        .iter()
        .take_while(|entry| !REMOTE_RUNNERS.contains(&file_name(entry)));
    for (at, entry) in entries.iter_mut().enumerate().take(local.count()) {
        if let Some(Part::Literal(text)) = entry.first_mut()
            && text.starts_with("~/")
            && script != Some(at)
        {
            text.replace_range(..1, paths::home().to_string_lossy().trim_end_matches('/'));
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// The place in `argv` of a script that a shell is told to run.
fn shell_script(argv: &[String]) -> Option<usize> {
    let shell = argv
        .iter()
        .position(|entry| SHELLS.contains(&file_name(entry)))?;
    let flag = (shell..argv.len()).find(|&at| {
        argv[at].starts_with('-') && !argv[at].starts_with("--") && argv[at].contains('c')
    })?;
    (flag + 1..argv.len()).find(|&at| !argv[at].starts_with('-'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::Command;
    use super::*;

    fn fill(argv: &str, args: Value) -> Result<Vec<String>, String> {
        let settings = format!(
            "name = 't'\nargv = {argv}\n\
             parameters = {{ a = {{}}, b = {{ optional = true }}, c = {{ default = 7 }} }}"
        );
        let command = Command::new(&toml::from_str(&settings).unwrap())?;
        command.argv.fill(&command.values(&args))
    }

    #[test]
    fn a_value_stays_inside_its_entry() {
        let filled = fill(
            r#"['p', '--x={a}!', '{b}', '{c}', '{"k":{a:json}}', '{{print}} %{code}']"#,
            json!({ "a": "-\"; {c} $(x)" }),
        );
        assert_eq!(
            filled.unwrap(),
            [
                "--x=-\"; {c} $(x)!",
                "7",
                r#"{"k":"-\"; {c} $(x)"}"#,
                "{print} %{code}"
            ]
        );
    }

    #[test]
    fn a_value_cannot_become_an_option() {
        assert!(fill("['p', '{a}']", json!({ "a": "-rf" })).is_err());
        assert!(fill("['p', '{a}']", json!({ "a": -9 })).is_err());
        assert!(fill("['p', '{a}{b}']", json!({ "a": "", "b": "-rf" })).is_err());
        assert_eq!(
            fill("['p', '--', '{a}']", json!({ "a": "-rf" })).unwrap(),
            ["--", "-rf"]
        );
    }

    #[test]
    fn unsafe_or_misspelt_templates_are_refused() {
        for argv in [
            "[]",
            "['{a}']",
            "['env', '/bin/bash', '-lc', 'echo {a}']",
            "['p', '{aa}']",
            "['p', '-u', '{b}', '{a}']",
        ] {
            assert!(fill(argv, json!({ "a": "x" })).is_err(), "{argv}");
        }
        assert!(
            fill(
                "['sh', '-c', 'echo \"$1\"', 'sh', '{a}']",
                json!({ "a": "x" })
            )
            .is_ok()
        );
    }

    #[test]
    fn a_tilde_is_the_home_folder_only_where_the_config_has_it_for_this_system() {
        let filled = |argv| fill(argv, json!({ "a": "~/v" })).unwrap();
        let home = paths::home().display().to_string();
        assert_eq!(
            filled("['p', '~/{a}', '{a}', '~', '~kim/x', 'x=~/y']"),
            [&format!("{home}/~/v"), "~/v", "~", "~kim/x", "x=~/y"]
        );
        assert_eq!(filled("['sh', '-c', '~/x']"), ["-c", "~/x"]);
        assert_eq!(filled("['/bin/ssh', 'box', '~/x']"), ["box", "~/x"]);
    }
}
