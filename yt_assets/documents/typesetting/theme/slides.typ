// A 16:9 deck. Text shrinks a little to fit its slide; beyond that it is reported, and goes on over another page.

#import "content.typ": *

#let (margin-x, margin-top, margin-bottom, gutter) = (18mm, 14mm, 17mm, 9mm)
#let (width, height) = (297mm - 2 * margin-x, 167mm - margin-top - margin-bottom)
#let sizes = (25pt, 22.5pt, 20pt, 18pt, 16pt)

#show: common
#set page(width: 297mm, height: 167mm, margin: (x: margin-x, top: margin-top, bottom: margin-bottom))
#set text(font: sans, size: sizes.first())
#set par(leading: 0.62em, spacing: 1.15em)
#set list(marker: (text(fill: accent)[•], text(fill: muted)[–]), spacing: 1em, body-indent: 0.6em)
#set enum(spacing: 1em, numbering: number => text(fill: accent, weight: "bold")[#number.])
#set figure(numbering: none)
#set heading(bookmarked: false)
#show heading: set text(size: 1em)
#show footnote: note => text(size: 0.7em, fill: muted)[ (#box(note.body))]
#show footnote.entry: none
#set footnote.entry(separator: none, clearance: 0pt, gap: 0pt)
// Korean is read a word at a time, and on a slide a broken one stands out.
#show regex("[^\s]{0,12}\p{Hangul}[^\s]{0,12}"): box

#let gallery(pictures, room-x, room-y, across) = {
  let down = calc.ceil(pictures.len() / across)
  let (cell-x, cell-y) = ((room-x - 5mm * (across - 1)) / across, (room-y - 5mm * (down - 1)) / down)
  grid(columns: (cell-x,) * across, gutter: 5mm, align: center, ..pictures.map(node => {
    let caption = block(width: cell-x, above: 3mm, text(size: 13pt, fill: muted, caption-of(node, set-all)))
    let natural = measure(image(node.file))
    let left-y = calc.max(cell-y - measure(caption).height - 4mm, 5mm)
    block(below: 0pt, radius: 4pt, clip: true, stroke: if "source" in node { 0.5pt + muted.lighten(50%) }, {
      framed(node, width: natural.width * calc.min(cell-x / natural.width, left-y / natural.height))
    })
    caption
  }))
}

#let arranged(slide, number, title, is-centred) = context {
  let room-y = height - measure(title, width: width).height - 1mm
  let (has-text, has-pictures) = (slide.body.len() > 0, slide.pictures.len() > 0)
  let is-brief = slide.body.map(words-in).sum(default: "").len() < 180
  let text-x = if has-pictures { (width - gutter) * if is-brief and not is-centred { 0.42 } else { 0.54 } } else { width }
  let body(size) = text(size: size, (if is-centred { title } else { [] }) + set-all(slide.body))
  if is-centred { room-y = height - 1mm } else { title }
  let needs(size) = measure(body(size), width: text-x).height
  let size = sizes.slice(if is-centred { 2 } else { 0 }).find(size => needs(size) <= room-y)
  if size == none {
    size = sizes.last()
    report(slide: number, line: slide.line, percent: calc.ceil((needs(size) / room-y - 1) * 100))
  }
  let sides = if has-pictures and (has-text or is-centred) {
    let beside = gallery(slide.pictures, width - gutter - text-x, room-y, calc.ceil(slide.pictures.len() / 3))
    grid(columns: (text-x, 1fr), gutter: gutter, align: if is-centred { horizon } else { top }, body(size), beside)
  } else if has-pictures {
    let across = calc.ceil(calc.sqrt(slide.pictures.len()))
    block(height: room-y, align(horizon, gallery(slide.pictures, width, room-y, across)))
  } else { body(size) }
  block(above: 0pt, width: 100%, sides)
}

#for (number, slide) in data.slides.enumerate(start: 1) {
  let name(size) = heading(level: 1, bookmarked: true, text(size: size, weight: "bold", set-all(slide.heading)))
  let last = if number == data.slides.len() { report-pages }
  if slide.is_cover {
    set text(fill: rgb("e4e8f0"))
    show link: set text(fill: rgb("ff9d8f"))
    let size = if slide.pictures.len() > 0 { 34pt } else { 42pt }
    let title = block(below: 9mm, block(below: 8mm, rect(width: 22mm, height: 1.8mm, fill: accent)) + name(size))
    page(fill: ink, align(horizon, arranged(slide, number, title, true)) + last)
  } else {
    let footer = text(size: 11pt, fill: muted, shortened(data.title, 90) + h(1fr) + str(number))
    let title = if slide.heading.len() > 0 {
      block(below: 0pt, inset: (bottom: 8mm), block(below: 5mm, name(30pt)) + rect(width: 14mm, height: 1.2mm, fill: accent))
    } else { [] }
    page(footer: footer, arranged(slide, number, title, false) + last)
  }
}
