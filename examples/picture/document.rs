//! Whole SVG files: one frame, or several that CSS shows in turn.

use ratatui::buffer::Buffer;

use super::cells::{self, BASELINE, escaped};
use super::colours;
use super::shapes::{CELL_HEIGHT, CELL_WIDTH};

const MARGIN: usize = 12;
const CAPTION_HEIGHT: usize = 40;
const CAPTION_GAP: usize = 16;

pub struct Shot {
    pub frame: Buffer,
    pub keys: &'static str,
    pub seconds: f64,
    pub caption: &'static str,
}

/// Most rows stay from one frame to the next, so each is drawn once and then used by its number.
struct Sheet {
    ink: String,
    paper: String,
    width: usize,
    height: usize,
    rows: Vec<String>,
}

pub fn still(frame: &Buffer) -> String {
    let mut sheet = Sheet::for_frames_like(frame);
    let body = sheet.place(frame);
    sheet.finish(&body, 0)
}

/// Where nothing is animated, the first shot stays. `None` if there is none.
pub fn animated(shots: &[Shot]) -> Option<String> {
    let mut sheet = Sheet::for_frames_like(&shots.first()?.frame);
    let total: f64 = shots.iter().map(|shot| shot.seconds).sum();
    let (mut style, mut body, mut elapsed) = (String::new(), String::new(), 0.0);
    for (number, shot) in shots.iter().enumerate() {
        let [start, end] = [elapsed, elapsed + shot.seconds].map(|seconds| 100.0 * seconds / total);
        elapsed += shot.seconds;
        let (hidden_at_first, opacity) = if number == 0 { ("", 1) } else { ("0%{opacity:0}", 0) };
        let steps = format!("{hidden_at_first}{start:.2}%{{opacity:1}}{end:.2}%,100%{{opacity:0}}");
        style +=
            &format!("@keyframes s{number}{{{steps}}}#s{number}{{animation:s{number} {total}s step-end infinite}}\n");
        let (frame, caption) = (sheet.place(&shot.frame), sheet.caption(shot, elapsed / total));
        body += &format!("<g id=\"s{number}\" opacity=\"{opacity}\">{frame}{caption}</g>\n");
    }
    let style = format!("<style>@media (prefers-reduced-motion:no-preference){{\n{style}}}</style>\n");
    Some(sheet.finish(&(style + &body), CAPTION_HEIGHT))
}

impl Sheet {
    fn for_frames_like(frame: &Buffer) -> Self {
        // The last cell has the theme's plain text. The first may be a banner's.
        let (ink, paper) = colours::of(&frame.content.last().cloned().unwrap_or_default());
        let (columns, rows) = (usize::from(frame.area.width), usize::from(frame.area.height));
        Self { ink, paper, width: columns * CELL_WIDTH, height: rows * CELL_HEIGHT, rows: Vec::new() }
    }

    fn place(&mut self, frame: &Buffer) -> String {
        let mut svg = String::new();
        for (line, cells) in frame.content.chunks(frame.area.width.into()).enumerate() {
            let row = cells::row(cells, &self.paper);
            if row.is_empty() {
                continue;
            }
            let number = self.rows.iter().position(|known| *known == row).unwrap_or(self.rows.len());
            if number == self.rows.len() {
                self.rows.push(row);
            }
            svg += &format!(r##"<use href="#r{number}" y="{}"/>"##, line * CELL_HEIGHT);
        }
        svg
    }

    /// The keys as key caps and the caption, under a line that shows how far the recording is.
    fn caption(&self, shot: &Shot, progress: f64) -> String {
        let Self { ink, paper, width, height, .. } = self;
        let (rule, done) = (height + CAPTION_GAP / 2, (progress * *width as f64).round());
        let mut svg = format!(r#"<path d="M0 {rule}h{width}v2H0" opacity=".15"/><path d="M0 {rule}h{done}v2H0"/>"#);
        let (top, mut left) = (height + CAPTION_GAP + 4, CELL_WIDTH);
        let baseline = top + BASELINE + 2;
        for key in shot.keys.split_whitespace() {
            let wide = (key.chars().count() + 2) * CELL_WIDTH;
            let (middle, key) = (left + wide / 2, escaped(key));
            svg += &format!(r#"<rect x="{left}" y="{top}" width="{wide}" height="22" rx="4"/>"#);
            svg += &format!(r#"<text x="{middle}" y="{baseline}" text-anchor="middle" fill="{paper}">{key}</text>"#);
            left += wide + CELL_WIDTH;
        }
        let caption = escaped(shot.caption);
        format!(r#"<g fill="{ink}" font-weight="bold">{svg}<text x="{left}" y="{baseline}">{caption}</text></g>"#)
    }

    fn finish(self, body: &str, below: usize) -> String {
        let (width, height) = (self.width + 2 * MARGIN, self.height + below + 2 * MARGIN);
        let rows = self.rows.iter().enumerate().map(|(number, row)| format!("<g id=\"r{number}\">{row}</g>\n"));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" \
             height=\"{height}\" font-size=\"15\" font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\">\n\
             <rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"{}\"/>\n<defs>\n{}</defs>\n\
             <g transform=\"translate({MARGIN} {MARGIN})\">\n{body}</g>\n</svg>\n",
            self.paper,
            String::from_iter(rows),
        )
    }
}
