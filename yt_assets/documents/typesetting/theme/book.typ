// A B5 book: cover, contents, chapters, glossary, and the videos that it cites.

#import "content.typ": *

#let is-cjk = data.lang in ("ko", "ja", "zh")

#show: common
#set page(paper: "iso-b5", margin: (x: 21mm, top: 24mm, bottom: 24mm))
#set text(
  font: if is-cjk { data.cjk + sans } else { ("Libertinus Serif",) + data.cjk },
  size: if is-cjk { 9.8pt } else { 11pt },
)
#set par(justify: true, leading: if is-cjk { 0.9em } else { 0.66em }, spacing: if is-cjk { 1.45em } else { 1.15em })
#set list(marker: text(fill: accent)[•], indent: 0.6em, spacing: 0.9em)
#set enum(indent: 0.6em, spacing: 0.9em)
#show figure: set block(above: 1.6em, below: 1.6em)
#show figure.caption: set text(size: 0.86em, fill: muted)
#show heading: set text(font: sans, hyphenate: false)
#show heading: set par(justify: false, leading: 0.5em)
#show heading: set block(above: 1.8em, below: 1em)
#show heading.where(level: 2): set text(size: 13pt)
#show heading.where(level: 1): chapter => {
  pagebreak(weak: true)
  block(inset: (top: 12mm), below: 10mm, {
    if chapter.numbering != none { block(below: 6mm, text(size: 38pt, fill: accent, counter(heading).display("1"))) }
    block(below: 6mm, text(size: 22pt, chapter.body))
    line(length: 100%, stroke: 0.6pt + muted.lighten(40%))
  })
}
#show outline.entry.where(level: 1): set block(above: 1.3em)
#show outline.entry.where(level: 1): set text(weight: "bold")

#page(fill: ink, {
  set text(font: sans, fill: white, hyphenate: false)
  set par(justify: false, leading: 0.5em)
  show regex("\p{Hangul}+"): box
  v(1fr)
  rect(width: 22mm, height: 1.8mm, fill: accent)
  block(above: 9mm, below: 9mm, text(size: 32pt, weight: "bold", data.title))
  text(size: 15pt, fill: rgb("c9d0de"), data.subtitle)
  v(2fr)
  text(size: 12pt, fill: rgb("c9d0de"), data.author)
})

#set page(
  header: context {
    let chapters = query(heading.where(level: 1)).filter(each => each.location().page() <= here().page())
    if chapters.len() > 0 and chapters.last().location().page() < here().page() {
      set text(font: sans, size: 7.5pt, fill: muted)
      show footnote: none
      shortened(data.title, 40) + h(1fr) + chapters.last().body
    }
  },
  footer: context align(center, text(font: sans, size: 8pt, fill: muted, counter(page).display())),
)
#{
  show link: set text(fill: ink)
  outline(depth: 2)
}

#{
  set heading(numbering: (..parts) => if parts.pos().len() < 3 { numbering("1.1", ..parts) }) if data.is_numbered
  set-all(data.blocks)
}

#if data.glossary.terms.len() > 0 {
  heading(data.glossary.name)
  for entry in data.glossary.terms {
    block(sticky: true, below: 0.7em, {
      strong(set-all(entry.term))
      if entry.anchor != none {
        context {
          let place = query(label(entry.anchor)).first().location()
          link(place, text(size: 0.85em)[#h(0.6em) → #place.page()])
        }
      }
    })
    pad(left: 1.2em, entry.meanings.map(set-all).sum(default: []))
  }
}

#if data.videos.len() > 0 {
  heading(data.videos_name)
  set par(justify: false)
  enum(tight: false, spacing: 1.3em, ..data.videos.map(video => {
    strong(video.title)
    linebreak()
    text(size: 0.9em, fill: muted, video.facts)
    linebreak()
    text(size: 0.9em, link(video.link, video.link))
  }))
}
#report-pages
