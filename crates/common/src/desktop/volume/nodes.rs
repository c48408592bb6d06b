//! The sound server's devices and streams, in one form for both mixers.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::Mixer;
use crate::system::process;

#[derive(Clone, Copy)]
pub(super) enum Role {
    Output,
    Input,
    Playback,
    Recording,
}

impl Role {
    fn in_pactl(self) -> &'static str {
        match self {
            Self::Output => "sink",
            Self::Input => "source",
            Self::Playback => "sink-input",
            Self::Recording => "source-output",
        }
    }

    fn in_pipewire(self) -> &'static str {
        match self {
            Self::Output => "Audio/Sink",
            Self::Input => "Audio/Source",
            Self::Playback => "Stream/Output/Audio",
            Self::Recording => "Stream/Input/Audio",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub id: String,
    pub name: String,
    pub description: String,
    pub is_muted: bool,
    /// The ids of the devices that a stream is connected to.
    pub devices: Vec<String>,
    pub ports: Vec<Port>,
    pub active_port: Option<String>,
    properties: BTreeMap<String, String>,
}

/// A socket of a device, such as that for headphones.
#[derive(Clone, Debug)]
pub(super) struct Port {
    pub name: String,
    pub description: String,
    pub is_unplugged: bool,
}

impl Node {
    pub fn property(&self, name: &str) -> &str {
        self.properties.get(name).map_or("", String::as_str)
    }

    /// Empty for the stream of a filter or a loopback.
    pub fn program(&self) -> &str {
        self.property("application.name")
    }
}

impl Mixer {
    pub(super) async fn list(self, role: Role) -> Result<Vec<Node>, String> {
        Ok(match self {
            // Its JSON loses any text that is not ASCII.
            Self::Pactl => from_pactl(
                &self
                    .run(&["list", &format!("{}s", role.in_pactl())])
                    .await?,
            ),
            Self::Wpctl => from_pipewire(&pipewire_objects().await?, role),
        })
    }

    /// The name of the default output or input.
    pub(super) async fn default_name(self, role: Role) -> Result<Option<String>, String> {
        let (of_pactl, of_wpctl) = match role {
            Role::Output | Role::Playback => ("Default Sink: ", "@DEFAULT_AUDIO_SINK@"),
            Role::Input | Role::Recording => ("Default Source: ", "@DEFAULT_AUDIO_SOURCE@"),
        };
        let (printed, label) = match self {
            Self::Pactl => (self.run(&["info"]).await?, of_pactl),
            // It fails if there is none.
            Self::Wpctl => (
                self.run(&["inspect", of_wpctl]).await.unwrap_or_default(),
                " node.name = ",
            ),
        };
        let line = printed.lines().find_map(|line| line.split_once(label));
        Ok(line.map(|(_, name)| name.trim_matches('"').to_owned()))
    }

    pub(super) async fn set_mute(self, role: Role, node: &Node, muted: bool) -> Result<(), String> {
        let command = match self {
            Self::Pactl => format!("set-{}-mute", role.in_pactl()),
            Self::Wpctl => "set-mute".into(),
        };
        let state = if muted { "1" } else { "0" };
        self.run(&[&command, &node.id, state]).await.map(drop)
    }
}

/// Returns when a program begins to record. Without pactl to tell of that, it never does.
pub(super) async fn new_recording() {
    let mut command = process::command("pactl");
    command
        .arg("subscribe")
        .env("LC_ALL", "C")
        .stdout(Stdio::piped());
    if let Ok(mut watcher) = process::Group::spawn(&mut command)
        && let Some(events) = watcher.child.stdout.take()
    {
        let mut events = BufReader::new(events).lines();
        while let Ok(Some(event)) = events.next_line().await {
            if event.contains("'new' on source-output") {
                return;
            }
        }
    }
    std::future::pending().await
}

/// Whether `is_done` comes to hold. PipeWire carries out a change after it has answered.
pub(super) async fn comes_about<F>(is_done: impl Fn() -> F) -> Result<bool, String>
where
    F: Future<Output = Result<bool, String>>,
{
    for _ in 0..40 {
        if is_done().await? {
            return Ok(true);
        }
        tokio::time::sleep(Duration::from_millis(40)).await;
    }
    Ok(false)
}

/// Reads `pactl list`, which indents a node's fields once and their entries twice.
pub(super) fn from_pactl(listed: &str) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut field = "";
    for line in listed.lines() {
        let Some(line) = line.strip_prefix('\t') else {
            let id = line.rsplit_once(" #").map(|(_, id)| id.to_owned());
            nodes.extend(id.map(|id| Node {
                id,
                ..Node::default()
            }));
            continue;
        };
        let Some(node) = nodes.last_mut() else {
            continue;
        };
        if let Some(entry) = line.strip_prefix('\t') {
            match (field, entry.split_once(" = ")) {
                ("Properties", Some((name, value))) => {
                    node.properties
                        .insert(name.into(), value.trim_matches('"').into());
                }
                ("Ports", _) => node.ports.extend(port_in(entry)),
                _ => {}
            }
        } else if let Some((name, value)) = line.split_once(':') {
            field = name;
            let value = value.trim().to_owned();
            match name {
                "Name" => node.name = value,
                "Description" => node.description = value,
                "Mute" => node.is_muted = value == "yes",
                "Sink" | "Source" => node.devices.push(value),
                "Active Port" => node.active_port = Some(value),
                _ => {}
            }
        }
    }
    nodes
}

/// `analog-output-speaker: Speakers (type: Speaker, priority: 10000, not available)`
fn port_in(entry: &str) -> Option<Port> {
    let (name, rest) = entry.split_once(": ")?;
    let (description, details) = rest.rsplit_once(" (")?;
    Some(Port {
        name: name.into(),
        description: description.into(),
        is_unplugged: details.contains("not available"),
    })
}

/// The whole dump is longer than the output that `process::run` keeps.
async fn pipewire_objects() -> Result<Vec<Value>, String> {
    let mut command = process::command("pw-dump");
    command.stdout(Stdio::piped()).kill_on_drop(true);
    let dumped = command.output().await;
    let dumped = dumped.map_err(|error| format!("cannot run pw-dump: {error}"))?;
    // Changes that come meanwhile follow as further lists.
    let mut lists = serde_json::Deserializer::from_slice(&dumped.stdout).into_iter();
    let first = lists.next().ok_or("pw-dump printed nothing")?;
    first.map_err(|error| format!("cannot read what pw-dump printed ({error})"))
}

fn from_pipewire(objects: &[Value], role: Role) -> Vec<Node> {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let (own_end, other_end) = match role {
        Role::Playback | Role::Input => ("output-node-id", "input-node-id"),
        Role::Recording | Role::Output => ("input-node-id", "output-node-id"),
    };
    let node = |object: &Value| {
        let properties = object["info"]["props"].as_object()?;
        let class = properties.get("media.class")?.as_str()?;
        if !class.starts_with(role.in_pipewire()) {
            return None;
        }
        let links = objects
            .iter()
            .filter(|link| link["info"][own_end] == object["id"]);
        let name = properties.get("node.name").map(text).unwrap_or_default();
        Some(Node {
            id: text(&object["id"]),
            description: properties
                .get("node.description")
                .map_or(name.clone(), text),
            name,
            is_muted: object["info"]["params"]["Props"][0]["mute"] == true,
            devices: links.map(|link| text(&link["info"][other_end])).collect(),
            properties: properties
                .iter()
                .map(|(name, value)| (name.clone(), text(value)))
                .collect(),
            ..Node::default()
        })
    };
    objects.iter().filter_map(node).collect()
}
