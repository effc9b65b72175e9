//! Product quantisation: a row is cut into parts, and a byte picks one centroid for each.

/// The centroids to pick from, for each part.
pub const CENTROIDS: usize = 256;

#[derive(Clone)]
pub struct Codebook {
    /// Part by part.
    pub centroids: Vec<f32>,
    /// The floats in a part. The last part may have fewer.
    pub width: usize,
}

/// A quantised matrix in its file.
pub struct Codes<'a> {
    pub codes: &'a [u8],
    pub book: Codebook,
    /// With `qnorm`, rows have unit length, and their norms are quantised apart.
    pub norms: Option<(&'a [u8], Codebook)>,
}

impl Codebook {
    pub fn dim(&self) -> usize {
        self.centroids.len() / CENTROIDS
    }

    pub fn parts(&self) -> usize {
        self.dim().div_ceil(self.width)
    }

    /// Have `put` combine each float of `row` with the one that `codes` stand for.
    #[inline(always)]
    pub fn decode(&self, codes: &[u8], row: &mut [f32], put: impl Fn(&mut f32, f32)) {
        // A width that the compiler knows makes each part one vector operation.
        match self.width {
            2 => self.decode_in_parts(2, codes, row, put),
            4 => self.decode_in_parts(4, codes, row, put),
            width => self.decode_in_parts(width, codes, row, put),
        }
    }

    #[inline(always)]
    fn decode_in_parts(
        &self,
        width: usize,
        codes: &[u8],
        row: &mut [f32],
        put: impl Fn(&mut f32, f32),
    ) {
        let decode_part = |part: &mut [f32], centroids: &[f32], code: u8| {
            let centroid = &centroids[usize::from(code) * part.len()..][..part.len()];
            part.iter_mut().zip(centroid).for_each(|(cell, &value)| put(cell, value));
        };
        let mut parts = row.chunks_exact_mut(width);
        let books = self.centroids.chunks_exact(CENTROIDS * width);
        let last_book = books.remainder();
        for ((part, centroids), &code) in parts.by_ref().zip(books).zip(codes) {
            decode_part(part, centroids, code);
        }
        decode_part(parts.into_remainder(), last_book, codes[codes.len() - 1]);
    }
}

impl Codes<'_> {
    pub fn row(&self, row: usize) -> &[u8] {
        let parts = self.book.parts();
        &self.codes[row * parts..][..parts]
    }

    pub fn norm(&self, row: usize) -> f32 {
        self.norms.as_ref().map_or(1.0, |(codes, book)| book.centroids[usize::from(codes[row])])
    }
}
