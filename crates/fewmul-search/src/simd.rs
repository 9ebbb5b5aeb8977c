//! The vector instructions to use, chosen at run time.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The instruction sets that this processor has, best first, with their names.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let older = [
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let older = [];
    let all = [("best", Some(best))].into_iter().chain(older);
    all.filter_map(|(name, level)| Some((name, level?))).collect()
}

/// The best instruction set, or the older one that `FEWMUL_SIMD` names for a measurement.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let wanted = std::env::var("FEWMUL_SIMD").unwrap_or_default();
        let named = levels().into_iter().find(|(name, _)| *name == wanted);
        named.map_or_else(Level::new, |(_, level)| level)
    });
    *LEVEL
}
