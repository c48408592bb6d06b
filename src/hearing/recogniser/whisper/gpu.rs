//! Which device whisper runs on, and why that is not the GPU that it was built for.

use std::ffi::CStr;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use stt_common::system::lock;
use tracing::field::Field;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// The back end that was built in, and what it needs.
const BUILT_FOR: Option<(&str, &str)> = if cfg!(feature = "cuda") {
    Some(("CUDA", "check that `nvidia-smi` lists the GPU"))
} else if cfg!(feature = "hipblas") {
    Some(("ROCm", "check that `rocminfo` lists the GPU"))
} else if cfg!(feature = "vulkan") {
    Some(("Vulkan", "check that `vulkaninfo --summary` lists the GPU"))
} else {
    None
};

#[derive(Clone, Debug, PartialEq)]
pub enum Device {
    Cpu,
    Gpu(String),
    /// With the cause and the next step.
    CpuInstead(String),
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => write!(f, "the CPU"),
            Self::Gpu(name) => write!(f, "the GPU {name}"),
            Self::CpuInstead(why) => write!(f, "the CPU instead of a GPU: {why}"),
        }
    }
}

/// Starts ggml, so the CPU must have been found fit. Ggml looks for GPUs once in a process, and says
/// only then and only in its log why it found none.
pub fn device() -> &'static Device {
    static DEVICE: OnceLock<Device> = OnceLock::new();
    DEVICE.get_or_init(|| {
        whisper_rs::install_logging_hooks();
        let Some(built_for) = BUILT_FOR else {
            return Device::Cpu;
        };
        let log = Log::default();
        let listener = tracing_subscriber::registry().with(log.clone());
        let found = tracing::subscriber::with_default(listener, first_gpu);
        found.map_or_else(
            || Device::CpuInstead(why_none(built_for, &lock(&log.0))),
            Device::Gpu,
        )
    })
}

/// The one that whisper takes.
#[expect(unsafe_code, reason = "whisper-rs has no way to list ggml's devices")]
fn first_gpu() -> Option<String> {
    use whisper_rs::whisper_rs_sys as ggml;
    let gpus = [
        ggml::ggml_backend_dev_type_GGML_BACKEND_DEVICE_TYPE_GPU,
        ggml::ggml_backend_dev_type_GGML_BACKEND_DEVICE_TYPE_IGPU,
    ];
    // SAFETY: each index is below the count. The devices and their texts live as long as the process.
    unsafe {
        let mut devices =
            (0..ggml::ggml_backend_dev_count()).map(|index| ggml::ggml_backend_dev_get(index));
        let gpu = devices.find(|&device| gpus.contains(&ggml::ggml_backend_dev_type(device)))?;
        let [name, description] = [
            ggml::ggml_backend_dev_name(gpu),
            ggml::ggml_backend_dev_description(gpu),
        ]
        .map(|text| CStr::from_ptr(text).to_string_lossy());
        Some(format!("{description} ({name})"))
    }
}

fn why_none((back_end, next_step): (&str, &str), log: &[String]) -> String {
    let failure = log
        .iter()
        .find_map(|line| line.split_once("failed to initialize"));
    match failure.and_then(|(_, rest)| rest.split_once(": ")) {
        Some((_, cause)) => format!("{back_end} says \"{cause}\"; {next_step}"),
        None => format!("{back_end} found no GPU with a driver; {next_step}"),
    }
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl<S: tracing::Subscriber> Layer<S> for Log {
    fn on_event(&self, event: &tracing::Event<'_>, _: Context<'_, S>) {
        event.record(&mut |_: &Field, line: &dyn fmt::Debug| {
            lock(&self.0).push(format!("{line:?}"))
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_drivers_own_words_are_the_cause() {
        let log = Log::default();
        tracing::subscriber::with_default(tracing_subscriber::registry().with(log.clone()), || {
            tracing::error!(
                "{}",
                "ggml_cuda_init: failed to initialize CUDA: no CUDA-capable device is detected"
            );
        });
        assert_eq!(
            why_none(("CUDA", "look"), &lock(&log.0)),
            "CUDA says \"no CUDA-capable device is detected\"; look"
        );
        assert_eq!(
            why_none(("Vulkan", "look"), &[]),
            "Vulkan found no GPU with a driver; look"
        );
    }
}
