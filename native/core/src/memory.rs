//! Help for tables that are read at random, and are too large for the processor's cache.

use std::io;

use memmap2::{Mmap, MmapMut};

/// Zeroed memory that starts on a cache line.
pub fn zeroed_map(length: usize) -> io::Result<MmapMut> {
    let map = MmapMut::map_anon(length)?;
    // Huge pages save many a walk of the page table. It is only advice.
    #[cfg(target_os = "linux")]
    map.advise(memmap2::Advice::HugePage).ok();
    Ok(map)
}

/// Ask for huge pages for a vector's room, if it is large. A long document otherwise spends much
/// of its time on page faults.
#[inline]
#[allow(unused_variables)]
pub fn prefer_huge_pages<T>(items: &mut Vec<T>) {
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 4096;
        let (start, bytes) = (items.as_mut_ptr(), items.capacity() * size_of::<T>());
        if bytes >= 4 << 20 {
            // Advice for only a part would split the mapping, which then could not grow in place.
            let before = start.addr() % PAGE;
            let first_page = start.wrapping_byte_sub(before).cast();
            // SAFETY: these pages are mapped, and this advice changes no content.
            unsafe { libc::madvise(first_page, before + bytes, libc::MADV_HUGEPAGE) };
        }
    }
}

/// An empty vector with room for the rows of a batch, which may be millions.
pub fn room_for<T>(rows: usize) -> Vec<T> {
    let mut items = Vec::with_capacity(rows);
    prefer_huge_pages(&mut items);
    items
}

/// Memory that starts on a cache line, as `fill` leaves it.
pub fn anonymous_map(length: usize, fill: impl FnOnce(&mut [u8])) -> io::Result<Mmap> {
    let mut map = zeroed_map(length)?;
    fill(&mut map);
    map.make_read_only()
}

/// Ask for `count` of `items`, from `start` on, that are about to be read.
#[inline(always)]
#[allow(unused_variables)]
pub fn prefetch<T>(items: &[T], start: usize, count: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        const CACHE_LINE: usize = 64;
        let (first, bytes) =
            (items.as_ptr().wrapping_add(start).cast::<i8>(), count * size_of::<T>());
        for line in 0..=bytes.div_ceil(CACHE_LINE) {
            let address = first.wrapping_add((line * CACHE_LINE).min(bytes - 1));
            // SAFETY: every x86-64 has SSE, and a prefetch is a hint that cannot fault.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address) };
        }
    }
}
