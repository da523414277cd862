//! Marks as SVG.

use crate::picture::{Face, Figure, Ink, Mark, Pen, Point};

/// The fonts after the first have the same widths, for where that one is not installed.
const CODE_FONT: &str = "'IBM Plex Mono', Menlo, 'DejaVu Sans Mono', 'Courier New', monospace";
const PROSE_FONT: &str = "'IBM Plex Sans', Helvetica, Arial, sans-serif";

#[derive(Debug, PartialEq)]
pub struct Drawing {
    pub marks: Vec<Mark>,
    pub size: Point,
}

impl Drawing {
    /// `colours` has an entry for each of [`Ink::ALL`].
    pub fn svg(&self, colours: &[String]) -> String {
        let (width, height) = (self.size.x.ceil() as u64, self.size.y.ceil() as u64);
        let paper = &colours[Ink::Paper as usize];
        let elements: String = self.marks.iter().map(|mark| element(mark, colours) + "\n").collect();
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<rect width="{width}" height="{height}" fill="{paper}"/>
<g stroke-linecap="round" stroke-linejoin="round" text-anchor="middle" font-family="{CODE_FONT}">
{elements}</g>
</svg>
"#
        )
    }
}

fn element(mark: &Mark, colours: &[String]) -> String {
    match mark {
        Mark::Shape { figure, pen } => format!("<{}{}/>", shape(figure), paint(*pen, colours)),
        Mark::Text { text, at, size, face, ink, alpha } => {
            let text = super::escaped(text, |character| match character {
                '&' => Some("&amp;"),
                '<' => Some("&lt;"),
                '>' => Some("&gt;"),
                _ => None,
            });
            let font =
                if *face == Face::Prose { format!(r#" font-family="{PROSE_FONT}""#) } else { String::new() };
            let paint = paint(Pen { alpha: *alpha, ..Pen::fill(*ink) }, colours);
            // Not every reader knows `dominant-baseline`.
            let [x, y, size] = [at.x, at.y + size * 0.325, *size].map(short);
            format!(r#"<text x="{x}" y="{y}" font-size="{size}"{font}{paint}>{text}</text>"#)
        }
    }
}

fn shape(figure: &Figure) -> String {
    let list = |points: &[Point]| {
        points
            .iter()
            .map(|point| format!("{},{}", short(point.x), short(point.y)))
            .collect::<Vec<_>>()
            .join(" ")
    };
    match figure {
        Figure::Circle { center, radius } => {
            let [x, y, radius] = [center.x, center.y, *radius].map(short);
            format!(r#"circle cx="{x}" cy="{y}" r="{radius}""#)
        }
        Figure::Box { rect, radius } => {
            let [x, y, width, height, radius] =
                [rect.min.x, rect.min.y, rect.size().x, rect.size().y, *radius].map(short);
            format!(r#"rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}""#)
        }
        Figure::Polygon(points) => format!(r#"polygon points="{}""#, list(points)),
        Figure::Line(points) => format!(r#"polyline points="{}""#, list(points)),
        Figure::Curve(points) => format!(r#"path d="M{} C{}""#, list(&points[..1]), list(&points[1..])),
    }
}

fn paint(pen: Pen, colours: &[String]) -> String {
    let mut attributes = format!(r#" fill="{}""#, pen.fill.map_or("none", |ink| &colours[ink as usize]));
    if let Some(ink) = pen.stroke {
        attributes += &format!(r#" stroke="{}" stroke-width="{}""#, colours[ink as usize], short(pen.width));
    }
    if pen.dashed {
        attributes += &format!(r#" stroke-dasharray="{} {}""#, Pen::DASHES[0], Pen::DASHES[1]);
    }
    if pen.alpha < 0.995 {
        attributes += &format!(r#" opacity="{}""#, short(pen.alpha));
    }
    attributes
}

fn short(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}
