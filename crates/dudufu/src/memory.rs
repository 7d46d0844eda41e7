//! The allocator, and when it may use huge pages.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Huge pages save a large audit a tenth of its time, and would add 11 MiB to a server. It is only a hint to Linux.
#[cfg(target_os = "linux")]
pub fn allow_huge_pages(allowed: bool) {
    let _ = rustix::thread::disable_transparent_huge_pages(!allowed);
}

#[cfg(not(target_os = "linux"))]
pub fn allow_huge_pages(_allowed: bool) {}
