//! The input matrix, and sums of its rows.

use std::io;

use fearless_simd::dispatch;
use memmap2::{Mmap, MmapMut};

use super::quantised::{Codebook, Codes};
use crate::simd::level;

const _: () = assert!(cfg!(target_endian = "little"), "a model's floats are read in place");

/// A quantised matrix is decoded once if it then takes no more than this.
const MAX_DECODED_BYTES: usize = 256 << 20;
/// How many rows ahead of the sum memory is asked for.
const ROWS_AHEAD: usize = 12;
const CACHE_LINE: usize = 64;

pub enum Matrix {
    Dense { map: Mmap, offset: usize, dim: usize },
    Quantised { codes: Vec<u8>, norms: Vec<f32>, book: Codebook },
}

/// Memory that starts on a cache line, as `fill` leaves it.
pub fn anonymous_map(length: usize, fill: impl FnOnce(&mut [u8])) -> io::Result<Mmap> {
    let mut map = MmapMut::map_anon(length)?;
    // Rows are read at random, so huge pages save many a walk of the page table. It is only advice.
    #[cfg(target_os = "linux")]
    map.advise(memmap2::Advice::HugePage).ok();
    fill(&mut map);
    map.make_read_only()
}

impl Matrix {
    /// The matrix of these `rows` of a quantised one.
    pub fn from_codes(stored: &Codes, rows: &[usize]) -> io::Result<Self> {
        let dim = stored.book.dim();
        if rows.len() * dim * 4 > MAX_DECODED_BYTES {
            return Ok(Self::left_quantised(stored, rows));
        }
        let map = anonymous_map(rows.len() * dim * 4, |map| {
            for (floats, &row) in bytemuck::cast_slice_mut(map).chunks_mut(dim).zip(rows) {
                let norm = stored.norm(row);
                stored.book.decode(stored.row(row), floats, |cell, value| *cell = norm * value);
            }
        })?;
        Ok(Self::Dense { map, offset: 0, dim })
    }

    fn left_quantised(stored: &Codes, rows: &[usize]) -> Self {
        Self::Quantised {
            codes: rows.iter().flat_map(|&row| stored.row(row)).copied().collect(),
            norms: rows.iter().map(|&row| stored.norm(row)).collect(),
            book: stored.book.clone(),
        }
    }

    pub fn dim(&self) -> usize {
        match self {
            Self::Dense { dim, .. } => *dim,
            Self::Quantised { book, .. } => book.dim(),
        }
    }

    /// Add `rows` to `sums`, one after the other.
    pub fn add_rows(&self, rows: &[u32], sums: &mut [f32]) {
        match self {
            Self::Dense { map, offset, .. } => {
                dispatch!(level(), _ => add_dense(&map[*offset..], rows, sums))
            }
            Self::Quantised { codes, norms, book } => {
                let parts = book.parts();
                for (position, &row) in rows.iter().enumerate() {
                    if let Some(&ahead) = rows.get(position + ROWS_AHEAD) {
                        prefetch(codes, ahead as usize * parts, parts);
                        prefetch(bytemuck::cast_slice(norms), ahead as usize * 4, 1);
                    }
                    let (codes, norm) =
                        (&codes[row as usize * parts..][..parts], norms[row as usize]);
                    book.decode(codes, sums, |sum, value| *sum += norm * value);
                }
            }
        }
    }
}

/// Add strips of columns, each as wide as the registers can hold.
#[inline(always)]
fn add_dense(matrix: &[u8], rows: &[u32], sums: &mut [f32]) {
    let stride = sums.len() * 4;
    for (strip, sums) in sums.chunks_mut(128).enumerate() {
        let matrix = &matrix[strip * 128 * 4..];
        match sums.len() {
            1 => add_strip::<1, 1>(matrix, stride, rows, sums),
            2..4 => add_strip::<2, 2>(matrix, stride, rows, sums),
            4..8 => add_strip::<4, 2>(matrix, stride, rows, sums),
            8..16 => add_strip::<8, 2>(matrix, stride, rows, sums),
            16 => add_strip::<16, 1>(matrix, stride, rows, sums),
            17..=32 => add_strip::<16, 2>(matrix, stride, rows, sums),
            33..=64 => add_strip::<16, 4>(matrix, stride, rows, sums),
            _ => add_strip::<16, 8>(matrix, stride, rows, sums),
        }
    }
}

/// Keep `sums` in `VECTORS` registers. The last ones overlap, so none reads past a row's end.
#[inline(always)]
fn add_strip<const LANES: usize, const VECTORS: usize>(
    matrix: &[u8],
    stride: usize,
    rows: &[u32],
    sums: &mut [f32],
) {
    let width = sums.len();
    let mut starts = [0; VECTORS];
    let mut vectors = [[0.0; LANES]; VECTORS];
    for vector in 0..VECTORS {
        starts[vector] = (vector * LANES).min(width - LANES);
        vectors[vector].copy_from_slice(&sums[starts[vector]..][..LANES]);
    }
    for (position, &row) in rows.iter().enumerate() {
        // The processor looks far enough ahead by itself when a row is one load.
        if VECTORS > 1
            && let Some(&ahead) = rows.get(position + ROWS_AHEAD)
        {
            prefetch(matrix, ahead as usize * stride, width * 4);
        }
        let row = &matrix[row as usize * stride..][..width * 4];
        for vector in 0..VECTORS {
            let floats = row[starts[vector] * 4..][..LANES * 4].as_chunks().0;
            for lane in 0..LANES {
                vectors[vector][lane] += f32::from_le_bytes(floats[lane]);
            }
        }
    }
    for vector in 0..VECTORS {
        sums[starts[vector]..][..LANES].copy_from_slice(&vectors[vector]);
    }
}

/// Ask for `length` bytes of `memory` that are about to be read.
#[inline(always)]
#[allow(unused_variables)]
fn prefetch(memory: &[u8], start: usize, length: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..=length.div_ceil(CACHE_LINE) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let address = memory.as_ptr().wrapping_add(start + (line * CACHE_LINE).min(length - 1));
        // SAFETY: every x86-64 has SSE, and a prefetch is a hint that cannot fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) };
    }
}
