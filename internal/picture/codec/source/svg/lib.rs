//! Draws an SVG with resvg, and reads a BMP with image. The protocol is in ../../codec.go.

use resvg::usvg::{Font, FontData, FontKey};
use resvg::{tiny_skia, usvg};

#[repr(C)]
struct Buffer(*const u8, usize);

// The target has no files or sockets; these three calls are all that it can make.
#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    fn fd_read(fd: u32, buffers: &Buffer, count: usize, done: &mut usize) -> u32;
    fn fd_write(fd: u32, buffers: &Buffer, count: usize, done: &mut usize) -> u32;
    fn proc_exit(status: u32) -> !;
}

fn read(length: usize) -> Vec<u8> {
    let mut data = vec![0; length];
    let mut at = 0;
    while at < length {
        let mut done = 0;
        unsafe { fd_read(0, &Buffer(data[at..].as_mut_ptr(), length - at), 1, &mut done) };
        assert!(done > 0);
        at += done;
    }
    data
}

fn number() -> u32 {
    u32::from_le_bytes(read(4).try_into().unwrap())
}

fn write(data: &[u8]) {
    unsafe { fd_write(1, &Buffer(data.as_ptr(), data.len()), 1, &mut 0) };
}

fn write_picture(width: u32, height: u32, premultiplied: bool, pixels: &[u8]) {
    for number in [width, height, premultiplied.into()] {
        write(&number.to_le_bytes());
    }
    write(pixels);
}

fn read_bmp(file: &[u8]) {
    let decoder = image::codecs::bmp::BmpDecoder::new(std::io::Cursor::new(file));
    match decoder.and_then(image::DynamicImage::from_decoder) {
        Ok(image) => write_picture(image.width(), image.height(), false, &image.into_rgba8()),
        Err(image::ImageError::Unsupported(_)) => unsafe { proc_exit(3) },
        Err(_) => unsafe { proc_exit(1) },
    }
}

/// Regular, bold and monospace, which stand for every family; then those for other scripts.
struct Fonts(Vec<FontData>);

impl usvg::FontResolver for Fonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let families: String = font.families().iter().map(|family| family.to_string().to_lowercase()).collect();
        if ["mono", "courier", "consolas", "menlo"].iter().any(|name| families.contains(name)) {
            return Some(FontKey(2));
        }
        Some(FontKey((font.weight() >= 600).into()))
    }

    fn select_fallback(&self, c: char, _: &Font, used: &[FontKey]) -> Option<FontKey> {
        let covers = |key: &FontKey| {
            let font = skrifa::FontRef::from_index(self.0[key.0 as usize].as_bytes(), 0);
            font.is_ok_and(|font| skrifa::charmap::Charmap::new(&font).map(c).is_some())
        };
        let mut unused = (0..self.0.len() as u64).map(FontKey).filter(|key| !used.contains(key));
        // resvg stops at the first character with no font, so the rest are tried for those after it.
        unused.clone().find(covers).or(unused.next())
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.0.get(key.0 as usize).cloned()
    }
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    let (width, height, _pictures, files) = (number(), number(), number(), number());
    let file = read(number() as usize);
    if file.starts_with(b"BM") {
        return read_bmp(&file);
    }
    let fonts = Fonts((1..files).map(|_| FontData::new(read(number() as usize), 0)).collect());

    let options = usvg::Options { font_size: 16.0, ..Default::default() }; // as in browsers
    let mut resolvers = usvg::Resolvers { font: &fonts, ..Default::default() };
    resolvers.image_href.resolve_string = Box::new(|_, _, _| None);
    let Ok(tree) = usvg::Tree::from_data(&file, &options, &resolvers) else {
        unsafe { proc_exit(1) }
    };
    let size = tree.size();
    let scale = (width as f32 / size.width()).min(height as f32 / size.height());
    let mut pixels = tiny_skia::Pixmap::new(width, height).unwrap();
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
    write_picture(width, height, true, pixels.data());
}
