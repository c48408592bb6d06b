//! Where the sound can go, and sending it there.

use super::Mixer;
use super::nodes::{Node, Port, Role, comes_about};
use crate::system::process;
use crate::text::without_accent;

/// What a kind is called, and the words that give it away. An output is of only one of these.
const KINDS: [(&str, &[&str]); 3] = [
    ("hdmi", &["hdmi", "displayport"]),
    (
        "headphones",
        &["headphone", "headset", "handsfree", "hands-free"],
    ),
    ("speakers", &["speaker", "lineout"]),
];

/// A device, or one of its ports.
#[derive(Clone, Debug)]
pub struct Output {
    device: Node,
    port: Option<Port>,
    pub is_current: bool,
}

impl Output {
    /// Those that have something plugged in.
    pub async fn all(mixer: Mixer) -> Result<Vec<Self>, String> {
        let (devices, default) =
            tokio::try_join!(mixer.list(Role::Output), mixer.default_name(Role::Output))?;
        Ok(Self::of_devices(&devices, default.as_deref()))
    }

    fn of_devices(devices: &[Node], default: Option<&str>) -> Vec<Self> {
        let mut outputs = Vec::new();
        for device in devices {
            let plugged = device.ports.iter().filter(|port| !port.is_unplugged);
            let without_ports = device.ports.is_empty().then_some(None);
            for port in plugged.cloned().map(Some).chain(without_ports) {
                let mut output = Self {
                    device: device.clone(),
                    port,
                    is_current: false,
                };
                output.is_current = Some(device.name.as_str()) == default && output.is_active();
                outputs.push(output);
            }
        }
        outputs
    }

    /// The one that a kind or some words of a description mean. Among several, the current one
    /// stays, and else the one that was connected last wins.
    pub fn called<'a>(outputs: &'a [Self], wanted: &str) -> Option<&'a Self> {
        let wanted = plain(wanted);
        let best = |fits: &dyn Fn(&Self) -> bool| {
            let fitting = outputs.iter().filter(|output| fits(output));
            fitting.max_by_key(|output| (output.is_current, output.is_active()))
        };
        let is_named = |output: &Self| {
            plain(&output.label()) == wanted || plain(&output.device.name) == wanted
        };
        // A port's kind counts for more than its device's "Speaker + Headphones".
        if KINDS.iter().any(|(kind, _)| *kind == wanted) {
            // Whatever is in a plain analogue socket passes for speakers.
            let is_analogue =
                |output: &Self| output.kind().is_none() && output.device.name.contains("analog");
            return best(&|output| output.kind() == Some(&wanted))
                .or_else(|| best(&|output| wanted == "speakers" && is_analogue(output)));
        }
        let is_described = |output: &Self| {
            let known = plain(&output.details()).replace(' ', "");
            !wanted.is_empty() && wanted.split(' ').all(|word| known.contains(word))
        };
        best(&is_named).or_else(|| best(&is_described))
    }

    /// What a person would call it.
    pub fn label(&self) -> String {
        match &self.port {
            Some(port) if self.device.ports.len() > 1 => {
                format!("{} ({})", port.description, self.device.description)
            }
            _ => self.device.description.clone(),
        }
    }

    fn details(&self) -> String {
        let is_bluetooth = self.device.name.starts_with("bluez");
        let bus = if is_bluetooth {
            "bluetooth"
        } else {
            self.device.property("device.bus")
        };
        let port = self.port.as_ref().map_or("", |port| &port.description);
        let kind = self.kind().unwrap_or_default();
        format!("{} {port} {bus} {kind}", self.device.description)
    }

    /// Descriptions are translated, so the names and properties are looked at first.
    fn kind(&self) -> Option<&'static str> {
        let clues = [
            self.port.as_ref().map_or("", |port| &port.name),
            self.device.property("device.form_factor"),
            self.device.property("device.form-factor"),
            &self.device.description,
            &self.device.name,
        ];
        clues.iter().find_map(|clue| {
            let clue = clue.to_lowercase();
            let gives_away = |words: &[&str]| words.iter().any(|word| clue.contains(word));
            KINDS
                .iter()
                .find(|(_, words)| gives_away(words))
                .map(|(kind, _)| *kind)
        })
    }

    fn port_name(&self) -> Option<&str> {
        self.port.as_ref().map(|port| port.name.as_str())
    }

    fn is_active(&self) -> bool {
        self.port_name() == self.device.active_port.as_deref()
    }

    /// Devices get new numbers when they are plugged in again.
    pub fn is_same(&self, other: &Self) -> bool {
        self.device.name == other.device.name && self.port_name() == other.port_name()
    }

    /// Makes it the default, and brings along what is playing. False if the server keeps another.
    pub async fn select(&self, mixer: Mixer) -> Result<bool, String> {
        let id = self.device.id.as_str();
        if let Some(port) = self.port_name() {
            mixer.run(&["set-sink-port", id, port]).await?;
        }
        match mixer {
            Mixer::Pactl => mixer.run(&["set-default-sink", &self.device.name]).await?,
            Mixer::Wpctl => mixer.run(&["set-default", id]).await?,
        };
        let is_selected = || async {
            let outputs = Self::all(mixer).await?;
            Ok(outputs
                .iter()
                .any(|now| now.is_current && now.is_same(self)))
        };
        if !comes_about(is_selected).await? {
            return Ok(false);
        }
        for stream in mixer.list(Role::Playback).await? {
            // A filter's stream must stay where it is, or the sound would go round in a circle.
            if !stream.program().is_empty() && !stream.devices.contains(&self.device.id) {
                // It may have ended meanwhile.
                let _ = self.bring(mixer, &stream).await;
            }
        }
        Ok(true)
    }

    async fn bring(&self, mixer: Mixer, stream: &Node) -> Result<String, String> {
        match mixer {
            Mixer::Pactl => {
                mixer
                    .run(&["move-sink-input", &stream.id, &self.device.id])
                    .await
            }
            Mixer::Wpctl => {
                // The target -1 is whichever output is the default.
                let mut command = process::command("pw-metadata");
                command.args(["--", &stream.id, "target.object", "-1", "Spa:Id"]);
                process::run(&mut command, b"")
                    .await?
                    .success("pw-metadata")
            }
        }
    }
}

/// Words in lower case, without accents and signs.
fn plain(text: &str) -> String {
    let lower: String = text.to_lowercase().chars().map(without_accent).collect();
    let words = lower.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::super::nodes::from_pactl;
    use super::*;

    const LAPTOP: &str = "Sink #1
\tName: alsa_output.pci-0000_00_1f.3.analog-stereo
\tDescription: Speaker + Headphones
\tPorts:
\t\tanalog-output-speaker: Lautsprecher (type: Speaker, priority: 10000, availability unknown)
\t\tanalog-output-headphones: Kopfhörer (type: Headphones, priority: 9900, JACK)
\tActive Port: analog-output-speaker

Sink #2
\tName: alsa_output.pci-0000_01_00.1.hdmi-stereo
\tDescription: Graphics Card
\tPorts:
\t\thdmi-output-0: HDMI / DisplayPort (type: HDMI, priority: 5900, available)
\tActive Port: hdmi-output-0
";

    const EARBUDS: &str = "Sink #3
\tName: bluez_output.00_11.1
\tDescription: WF-1000XM4
\tProperties:
\t\tdevice.form_factor = \"headset\"
";

    fn chosen(listed: &str, wanted: &str) -> Option<String> {
        let default = Some("alsa_output.pci-0000_00_1f.3.analog-stereo");
        let outputs = Output::of_devices(&from_pactl(listed), default);
        Output::called(&outputs, wanted).map(Output::label)
    }

    #[test]
    fn a_port_is_found_by_its_kind_or_its_description() {
        let plugged = LAPTOP.replace("JACK", "available");
        for (wanted, label) in [
            ("headphones", "Kopfhörer (Speaker + Headphones)"),
            ("kopfhorer", "Kopfhörer (Speaker + Headphones)"),
            ("Speakers", "Lautsprecher (Speaker + Headphones)"),
            ("HDMI", "Graphics Card"),
            ("graphics", "Graphics Card"),
        ] {
            assert_eq!(chosen(&plugged, wanted).as_deref(), Some(label));
        }
        for absent in ["bluetooth", "usb", "kitchen", "?"] {
            assert_eq!(chosen(&plugged, absent), None);
        }
    }

    #[test]
    fn an_empty_socket_is_passed_over() {
        let unplugged = LAPTOP.replace("JACK", "not available");
        assert_eq!(chosen(&unplugged, "headphones"), None);
        for wanted in ["headphones", "bluetooth", "wf 1000 xm4"] {
            let found = chosen(&format!("{unplugged}{EARBUDS}"), wanted);
            assert_eq!(found.as_deref(), Some("WF-1000XM4"));
        }
    }
}
