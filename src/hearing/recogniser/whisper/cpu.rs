//! Whether this CPU has the instructions that whisper was compiled to use.

/// The features that whisper uses, or why it cannot run here.
///
/// # Errors
/// The CPU is too old for this build.
pub fn cpu_features() -> Result<&'static str, String> {
    check()?;
    Ok(whisper_rs::print_system_info())
}

/// What whisper runs on, in words that follow "on".
///
/// # Errors
/// The CPU is too old for this build.
pub fn whisper_device() -> Result<String, String> {
    check()?;
    Ok(super::gpu::device().to_string())
}

pub(super) fn check() -> Result<(), String> {
    let lacking = missing().join(", ");
    if lacking.is_empty() {
        return Ok(());
    }
    Err(format!(
        "this CPU lacks {lacking}, which this build of whisper needs; \
         build it on this machine, or set stt.url"
    ))
}

#[cfg(target_arch = "x86_64")]
#[expect(
    unsafe_code,
    reason = "whisper-rs's safe way to ask starts ggml, which already takes these instructions"
)]
fn missing() -> Vec<&'static str> {
    use std::arch::is_x86_feature_detected as has;

    use whisper_rs::whisper_rs_sys as ggml;
    let features: [(_, unsafe extern "C" fn() -> i32, _); _] = [
        ("AVX", ggml::ggml_cpu_has_avx, has!("avx")),
        ("AVX2", ggml::ggml_cpu_has_avx2, has!("avx2")),
        ("FMA", ggml::ggml_cpu_has_fma, has!("fma")),
        ("F16C", ggml::ggml_cpu_has_f16c, has!("f16c")),
        ("BMI2", ggml::ggml_cpu_has_bmi2, has!("bmi2")),
        ("AVX-VNNI", ggml::ggml_cpu_has_avx_vnni, has!("avxvnni")),
        ("AVX-512", ggml::ggml_cpu_has_avx512, has!("avx512f")),
        (
            "AVX-512 VBMI",
            ggml::ggml_cpu_has_avx512_vbmi,
            has!("avx512vbmi"),
        ),
        (
            "AVX-512 VNNI",
            ggml::ggml_cpu_has_avx512_vnni,
            has!("avx512vnni"),
        ),
        (
            "AVX-512 BF16",
            ggml::ggml_cpu_has_avx512_bf16,
            has!("avx512bf16"),
        ),
    ];
    // SAFETY: each of these takes nothing, and only returns a constant of the build.
    let lacking = features
        .into_iter()
        .filter(|&(_, is_used, is_present)| !is_present && unsafe { is_used() } != 0);
    lacking.map(|(name, ..)| name).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn missing() -> Vec<&'static str> {
    Vec::new()
}
