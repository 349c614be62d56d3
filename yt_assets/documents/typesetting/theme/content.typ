// Sets the tree that markdown.py makes. Both themes share it.

#import "math.typ": formula

#let data = json("document.json")
#let (ink, muted, accent, tint) = (rgb("1b2333"), rgb("5c667a"), rgb("c8372d"), rgb("f3f1ec"))
#let sans = data.sans + data.cjk + ("Libertinus Serif",)
#let shortened(words, most) = {
  let letters = words.clusters()
  if letters.len() > most { letters.slice(0, most - 1).join().trim() + "…" } else { words }
}

#let play = context box(polygon(fill: text.fill, (0em, 0em), (0.55em, 0.32em), (0em, 0.64em)))
#let stamp(source) = link(source.link, box(play + h(0.3em) + source.ts))
#let credit(source) = text(font: sans, size: 0.72em, style: "normal", {
  stamp(source)
  h(0.5em)
  link(source.link, text(fill: muted, shortened(source.title, 60)))
})

// What cannot wrap is shrunk to the width that there is.
#let fitted(body, needs: none) = layout(room => {
  let width = measure(if needs == none { body } else { needs }).width
  if width <= room.width { body } else {
    scale(room.width / width * 100%, reflow: true, block(width: width, body))
  }
})

#let words-in(node) = node.at("text", default: "") + node.children.map(words-in).sum(default: "")

#let tabulate(rows, set-all) = {
  let (head, ..body) = rows.map(row => row.children)
  let made(cell-of) = table(
    columns: head.len(),
    align: head.map(cell => (center: center, right: right).at(cell.align, default: left) + horizon),
    inset: (x: 0.6em, y: 0.65em),
    stroke: (_, y) => (bottom: if y == 0 { 0.06em + ink } else { 0.03em + muted.lighten(60%) }),
    table.header(..head.map(cell => strong(cell-of(cell)))),
    ..body.flatten().map(cell-of),
  )
  let longest-word(cell) = shortened(words-in(cell).split(" ").sorted(key: word => word.len()).last(), 30) + "m"
  set par(justify: false)
  set text(size: 0.9em)
  show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
  fitted(made(cell => set-all(cell.children)), needs: made(longest-word))
}

#let caption-of(node, set-all) = {
  set-all(node.children)
  if "source" in node [ #text(font: sans, size: 0.9em, stamp(node.source))]
}

#let framed(node, ..size) = {
  let picture = image(node.file, alt: words-in(node), ..size)
  if "source" in node { link(node.source.link, picture) } else { picture }
}

#let set-node(node) = {
  let set-all(nodes) = nodes.map(set-node).sum(default: [])
  let kind = node.kind
  if kind == "text" { return [#node.text] }
  if kind == "blockquote" {
    let parts = node.children.map(each => each.children).flatten()
    let is-quote = parts.len() > 0 and parts.first().kind == "quote"
    let opening = if is-quote { node.children.first() }
    return block(
      width: 100%, fill: tint, inset: (x: 0.9em, y: 0.75em), above: 1.3em, below: 1.3em,
      stroke: (left: 0.18em + if is-quote { accent } else { muted }), breakable: words-in(node).len() > 900,
      if is-quote {
        set par(justify: false, spacing: 0.95em)
        par[“#set-all(parts.first().children)”#set-all(opening.children.slice(1))]
        text(size: 0.9em, fill: muted, set-all(node.children.slice(1)))
        par(credit(parts.first().source))
      } else { set-all(node.children) },
    )
  }
  if kind == "table" { return tabulate(node.children, set-all) }
  if kind == "bullet_list" { return list(tight: false, ..node.children.map(set-node)) }
  if kind == "ordered_list" { return enum(tight: false, start: node.start, ..node.children.map(set-node)) }
  if kind == "image" {
    return figure(
      layout(room => {
        let natural = measure(image(node.file))
        let scale = calc.min(room.width / natural.width, 7.5cm / natural.height, 1.6)
        framed(node, width: natural.width * scale)
      }),
      kind: image,
      ..if node.children.len() > 0 or "source" in node { (caption: caption-of(node, set-all)) } else { (numbering: none) },
    )
  }
  let inner = set-all(node.children)
  if kind == "paragraph" { inner + parbreak() }
  else if kind == "heading" { heading(level: node.level, inner) }
  else if kind == "strong" { strong(inner) }
  else if kind == "em" { emph(inner) }
  else if kind == "s" { strike(inner) }
  else if kind == "softbreak" [ ]
  else if kind == "hardbreak" { linebreak() }
  else if kind == "code_inline" { raw(node.text) }
  else if kind == "code" { raw(node.text, block: true, lang: if node.lang != "" { node.lang }) }
  else if kind == "math" and node.is_block {
    let equation = math.equation(block: true, formula(node.tree))
    fitted(block(width: 100%, equation), needs: equation)
  }
  else if kind == "math" { math.equation(formula(node.tree)) }
  else if kind == "link" { link(node.target, inner) }
  else if kind == "quote" [“#inner”~#text(font: sans, size: 0.78em, stamp(node.source))]
  else if kind == "moment" {
    link(node.source.link, if node.children.len() > 0 { inner } else { node.source.title })
    if node.source.ts != "" [~#text(font: sans, size: 0.78em, stamp(node.source))]
  }
  else if kind == "footnote" { footnote(inner) }
  else if kind == "hr" { align(center, line(length: 30%, stroke: 0.04em + muted)) }
  else if kind == "dt" {
    block(sticky: true, below: 0.6em, strong(inner) + if "anchor" in node [#metadata(none)#label(node.anchor)])
  }
  else if kind == "dd" { pad(left: 1.2em, inner) }
  else { inner }
}

#let set-all(nodes) = nodes.map(set-node).sum(default: [])

#let common(body) = {
  set document(title: data.title, author: if data.author != "" { data.author } else { () })
  set text(lang: data.lang, fill: ink)
  show link: set text(fill: accent)
  show raw: set text(font: ("DejaVu Sans Mono",) + data.cjk)
  show raw.where(block: true): set par(justify: false, leading: 0.6em)
  show raw.where(block: true): block.with(width: 100%, fill: tint, inset: 0.9em, radius: 0.3em)
  show math.equation: set text(font: ("New Computer Modern Math",) + data.cjk)
  // A word longer than a line, such as an address, may break anywhere.
  show regex("[!-~]{32,}"): word => word.text.clusters().map(letter => box(letter)).join()
  body
}

#let report(..facts) = [#metadata(facts.named())<report>]
#let report-pages = context report(pages: here().page())
