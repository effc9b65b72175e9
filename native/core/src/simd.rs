//! The choice of instruction set, made once at run time.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The environment variable that names an instruction set to use in place of the best one.
pub const VARIABLE: &str = "NEMO_SKLEARN_SIMD";

/// The instruction sets that this processor runs, best first.
pub fn available() -> Vec<(&'static str, Level)> {
    #[allow(unused_variables)]
    let best = Level::new();
    [
        #[cfg(target_arch = "x86_64")]
        ("avx512", best.as_avx512().map(Level::Avx512)),
        #[cfg(target_arch = "x86_64")]
        ("avx2", best.as_avx2().map(Level::Avx2)),
        #[cfg(target_arch = "x86_64")]
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        #[cfg(target_arch = "x86_64")]
        ("sse2", best.as_sse2().map(Level::Sse2)),
        #[cfg(target_arch = "aarch64")]
        ("neon", best.as_neon().map(Level::Neon)),
        ("scalar", Some(Level::fallback())),
    ]
    .into_iter()
    .filter_map(|(name, level)| Some((name, level?)))
    .collect()
}

/// The instruction set in use, or `None` if [`VARIABLE`] names one that is not [`available`].
pub fn chosen() -> Option<(&'static str, Level)> {
    let wanted = std::env::var(VARIABLE).unwrap_or_default();
    available().into_iter().find(|(name, _)| wanted.is_empty() || *name == wanted)
}

/// The level to pass to `fearless_simd::dispatch!`.
#[inline]
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> =
        LazyLock::new(|| chosen().map_or_else(Level::new, |(_, level)| level));
    *LEVEL
}
