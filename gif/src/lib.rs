//! The page's GIF export. It is a wasm module of its own, so that the embed script does not carry it.
//!
//! Each frame is encoded as it comes, so memory follows the file's size and not the run's length.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gif::{Encoder, Frame, Repeat};
use wasm_bindgen::prelude::*;

type Colour = [u8; 3];

/// The index of a pixel that the frame before shows through. The colours follow it.
const UNCHANGED: u8 = 0;

#[wasm_bindgen]
pub struct Animation {
    encoder: Encoder<Vec<u8>>,
    width: usize,
    before: Vec<u8>,
}

#[wasm_bindgen]
impl Animation {
    #[wasm_bindgen(constructor)]
    pub fn new(width: u16, height: u16) -> Result<Self, JsError> {
        let mut encoder = Encoder::new(Vec::new(), width, height, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, width: width.into(), before: Vec::new() })
    }

    /// Adds a frame of opaque RGBA pixels. Only those that have changed are stored.
    pub fn add(&mut self, pixels: Vec<u8>, hundredths: u16) -> Result<(), JsError> {
        let (now, before) = (pixels.as_chunks::<4>().0, self.before.as_chunks::<4>().0);
        let mut changed = Vec::new();
        for (at, pixel @ [red, green, blue, _]) in now.iter().enumerate() {
            if before.get(at) != Some(pixel) {
                changed.push((at % self.width, at / self.width, [*red, *green, *blue]));
            }
        }
        let columns = || changed.iter().map(|pixel| pixel.0);
        let (left, right) = (columns().min().unwrap_or(0), columns().max().unwrap_or(0));
        let [top, bottom] = [changed.first(), changed.last()].map(|p| p.map_or(0, |p| p.1));
        let (width, height) = (right + 1 - left, bottom + 1 - top);

        let (palette, indices) = quantise(changed.iter().map(|pixel| pixel.2));
        let mut buffer = vec![UNCHANGED; width * height];
        for (x, y, colour) in &changed {
            buffer[(y - top) * width + x - left] = indices[colour];
        }
        self.encoder.write_frame(&Frame {
            delay: hundredths,
            transparent: Some(UNCHANGED),
            left: left as u16,
            top: top as u16,
            width: width as u16,
            height: height as u16,
            palette: Some(palette.concat()),
            buffer: buffer.into(),
            ..Frame::default()
        })?;
        self.before = pixels;
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>, JsError> {
        Ok(self.encoder.into_inner()?)
    }
}

/// A palette of the commonest colours, and each colour's index in it.
///
/// A quantiser for photographs would shift the flat fills a little in each frame, and what moves
/// over them would leave a trail. Here only the edges of shapes are approximated.
fn quantise(pixels: impl Iterator<Item = Colour>) -> (Vec<Colour>, BTreeMap<Colour, u8>) {
    let mut counts = BTreeMap::<Colour, u32>::new();
    for colour in pixels {
        *counts.entry(colour).or_default() += 1;
    }
    let mut palette: Vec<Colour> = counts.keys().copied().collect();
    palette.sort_unstable_by_key(|colour| (Reverse(counts[colour]), *colour));
    palette.truncate(u8::MAX.into());
    let nearest = |colour: &Colour| {
        let distance = |(entry, _): &(&Colour, u8)| -> u32 {
            entry.iter().zip(colour).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum()
        };
        palette.iter().zip(1..=u8::MAX).min_by_key(distance).map_or(UNCHANGED, |(_, index)| index)
    };
    let indices = counts.keys().map(|colour| (*colour, nearest(colour))).collect();
    palette.insert(UNCHANGED.into(), [0; 3]);
    (palette, indices)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 40;
    const FILL: [u8; 4] = [250, 251, 253, 255];

    /// What a viewer shows after each frame, and how many pixels each frame stores.
    fn shown(frames: &[Vec<u8>]) -> Vec<(Vec<u8>, usize)> {
        let mut animation = Animation::new(SIDE as u16, SIDE as u16).unwrap();
        frames.iter().for_each(|frame| animation.add(frame.clone(), 8).unwrap());
        let file = animation.finish().unwrap();
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let mut screen = vec![[0; 4]; SIDE * SIDE];
        let show = |frame: Frame| {
            let [left, top, width] = [frame.left, frame.top, frame.width].map(usize::from);
            for (at, pixel) in frame.buffer.as_chunks::<4>().0.iter().enumerate() {
                if pixel[3] > 0 {
                    screen[(top + at / width) * SIDE + left + at % width] = *pixel;
                }
            }
            (screen.concat(), frame.buffer.len() / 4)
        };
        options.read_info(&file[..]).unwrap().into_iter().flatten().map(show).collect()
    }

    #[test]
    fn a_moving_dot_is_stored_alone_and_leaves_no_trail() {
        let dot_at = |at: usize| {
            let mut pixels = vec![FILL; SIDE * SIDE];
            pixels[at] = [200, 0, 0, 255];
            pixels.concat()
        };
        let frames = [dot_at(85), dot_at(86), dot_at(86), dot_at(165)];
        let (pictures, stored): (Vec<_>, Vec<_>) = shown(&frames).into_iter().unzip();
        assert_eq!(pictures, frames);
        assert_eq!(stored, [SIDE * SIDE, 2, 1, 6]);
    }

    #[test]
    fn with_too_many_colours_the_fill_stays_exact() {
        let mut pixels = vec![FILL; SIDE * SIDE];
        for (at, pixel) in pixels.iter_mut().take(300).enumerate() {
            *pixel = [(at / 2) as u8, (at % 2) as u8, 0, 255];
        }
        let (picture, _) = shown(&[pixels.concat()]).remove(0);
        assert_eq!(picture[4 * 300..], pixels.concat()[4 * 300..]);
        assert!(picture.iter().zip(pixels.concat()).all(|(a, b)| a.abs_diff(b) < 25));
    }
}
