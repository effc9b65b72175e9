//! The input matrix, and sums of its rows.

use std::io;

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u8x64};
use memmap2::Mmap;

use super::quantised::{Codebook, Codes};
use crate::memory::{anonymous_map, prefetch};

const _: () = assert!(cfg!(target_endian = "little"), "a model's floats are read in place");

/// A quantised matrix is decoded once if it then takes no more than this.
const MAX_DECODED_BYTES: usize = 256 << 20;
/// How far ahead of the sum, in bytes of rows, memory is asked for.
const BYTES_AHEAD: usize = 3072;
const CACHED_BYTES: usize = 4 << 20;
const LANES: usize = 16;

pub enum Matrix {
    Dense { map: Mmap, offset: usize, rows: usize, dim: usize },
    Quantised { codes: Vec<u8>, norms: Vec<f32>, book: Codebook },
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
        Ok(Self::Dense { map, offset: 0, rows: rows.len(), dim })
    }

    pub fn left_quantised(stored: &Codes, rows: &[usize]) -> Self {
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

    /// The floats, row by row, unless they are left quantised.
    pub fn dense(&self) -> Option<&[u8]> {
        let Self::Dense { map, offset, rows, dim } = self else { return None };
        Some(&map[*offset..][..rows * dim * 4])
    }

    /// Add `rows` to `sums`, one after the other.
    pub fn add_rows(&self, level: Level, rows: &[u32], sums: &mut [f32]) {
        match self {
            Self::Dense { map, offset, .. } => {
                dispatch!(level, simd => add_dense(simd, &map[*offset..], rows, sums))
            }
            Self::Quantised { codes, norms, book } => {
                let parts = book.parts();
                for (position, &row) in rows.iter().enumerate() {
                    if let Some(&ahead) = rows.get(position + 8) {
                        prefetch(codes, ahead as usize * parts, parts);
                        prefetch(norms, ahead as usize, 1);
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
fn add_dense<S: Simd>(simd: S, matrix: &[u8], rows: &[u32], sums: &mut [f32]) {
    let stride = size_of_val(sums);
    for (strip, sums) in sums.chunks_mut(8 * LANES).enumerate() {
        let matrix = &matrix[strip * 8 * LANES * 4..];
        match sums.len().div_ceil(LANES) {
            1 => add_strip::<S, 1>(simd, matrix, stride, rows, sums),
            2 => add_strip::<S, 2>(simd, matrix, stride, rows, sums),
            3 | 4 => add_strip::<S, 4>(simd, matrix, stride, rows, sums),
            5..=7 => add_strip::<S, 7>(simd, matrix, stride, rows, sums),
            _ => add_strip::<S, 8>(simd, matrix, stride, rows, sums),
        }
    }
}

/// Keep `sums` in `VECTORS` registers. Lanes to spare sum what follows each row, and are dropped.
#[inline(always)]
fn add_strip<S: Simd, const VECTORS: usize>(
    simd: S,
    matrix: &[u8],
    stride: usize,
    mut rows: &[u32],
    sums: &mut [f32],
) {
    let reach = VECTORS * LANES * 4;
    let mut lanes = [[0.0; LANES]; VECTORS];
    lanes.as_flattened_mut()[..sums.len()].copy_from_slice(sums);
    let mut vectors = [f32x16::splat(simd, 0.0); VECTORS];
    for (vector, lanes) in vectors.iter_mut().zip(lanes) {
        *vector = f32x16::load_array(simd, lanes);
    }
    // The matrix may end too near the end of its file for a whole vector.
    let tail_start = matrix.len().saturating_sub(reach);
    let mut tail = [[0; 2 * LANES * 4]; VECTORS];
    tail.as_flattened_mut()[..matrix.len() - tail_start].copy_from_slice(&matrix[tail_start..]);

    // A matrix that fits the processor's cache is read sooner without prefetching.
    if matrix.len() <= CACHED_BYTES && stride == reach {
        let whole = matrix.as_chunks::<{ LANES * 4 }>().0.as_chunks::<VECTORS>().0;
        for &row in rows {
            add_row(simd, &mut vectors, whole[row as usize].as_flattened());
        }
        rows = &[];
    }
    let distance = BYTES_AHEAD / reach;
    for &row in rows.iter().take(distance) {
        prefetch(matrix, row as usize * stride, reach);
    }
    for (position, &row) in rows.iter().enumerate() {
        // Finding a row's page takes longer than reading the row, so it starts sooner.
        if let Some(&far_ahead) = rows.get(position + 3 * distance) {
            prefetch(matrix, far_ahead as usize * stride, 1);
        }
        if let Some(&ahead) = rows.get(position + distance) {
            prefetch(matrix, ahead as usize * stride, reach);
        }
        let start = row as usize * stride;
        let row = match matrix.get(start..start + reach) {
            Some(row) => row,
            None => &tail.as_flattened()[start - tail_start..][..reach],
        };
        add_row(simd, &mut vectors, row);
    }
    for (lanes, vector) in lanes.iter_mut().zip(vectors) {
        vector.store_slice(lanes);
    }
    sums.copy_from_slice(&lanes.as_flattened()[..sums.len()]);
}

#[inline(always)]
fn add_row<S: Simd, const VECTORS: usize>(simd: S, vectors: &mut [f32x16<S>; VECTORS], row: &[u8]) {
    for (vector, bytes) in vectors.iter_mut().zip(row.as_chunks().0) {
        *vector += u8x64::load_array(simd, *bytes).bitcast::<f32x16<S>>();
    }
}
