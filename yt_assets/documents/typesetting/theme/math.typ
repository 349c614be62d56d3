// Sets the MathML tree that mathematics.py makes.

#let accents = (
  "^": "\u{302}", "~": "\u{303}", "¯": "\u{304}", "˙": "\u{307}", "¨": "\u{308}", "→": "\u{20d7}", "←": "\u{20d6}",
  "ˇ": "\u{30c}", "´": "\u{301}", "`": "\u{300}", "˘": "\u{306}",
)
#let with-limits = ("lim", "min", "max", "inf", "sup", "argmin", "argmax", "det", "gcd", "Pr", "lim inf", "lim sup")
#let (openers, closers) = ("([{|‖⟨".clusters(), ")]}|‖⟩".clusters())

#let token(node) = {
  let words = node.text
  let made = if words == "" { none } else if node.tag == "mtext" { text(words) } else if words == "&" { $&$.body } else if (
    node.tag == "mn"
  ) { [#words] } else if words.clusters().len() == 1 { [#symbol(words)] } else if words.contains(regex("\p{L}")) {
    math.op(words, limits: words in with-limits)
  } else { words.clusters().map(each => [#symbol(each)]).join() }
  let variant = node.at("mathvariant", default: "")
  if made == none { return [] }
  if words == "/" { made = math.class("normal", made) }
  if words == "|" and node.at("stretchy", default: "") == "false" { made = math.class("normal", made) }
  if variant in ("normal", "bold") { made = math.upright(made) }
  if variant.starts-with("bold") { made = math.bold(made) }
  made
}

// The converter writes a matrix's or a binomial's brackets as plain neighbours, which would not grow.
#let fenced(nodes, parts) = {
  let joined = ()
  for (index, part) in parts.enumerate() {
    let closes = index > 1 and nodes.at(index).text in closers and nodes.at(index - 2).text in openers
    if closes and (nodes.at(index - 1).tag == "mtable" or "linethickness" in nodes.at(index - 1)) {
      let inner = joined.pop()
      part = math.lr(joined.pop() + inner + part)
    }
    joined.push(part)
  }
  let whole = joined.sum(default: [])
  if nodes.any(each => each.at("fence", default: "") == "true") { math.lr(whole) } else { whole }
}

#let formula(node) = {
  let tag = node.tag
  if tag in ("mi", "mn", "mo", "mtext") { return token(node) }
  if tag == "mspace" { return if "linebreak" in node { linebreak() } else { h(node.em * 1em) } }
  if tag == "mtable" {
    let rows = node.children.map(row => row.children.map(formula))
    let sides = node.children.map(row => row.children).flatten().map(cell => cell.at("columnalign", default: ""))
    if "right" in sides { return rows.map(row => row.join($&$.body)).join(linebreak()) }
    return math.mat(delim: none, align: if "left" in sides { left } else { center }, column-gap: 0.9em, ..rows)
  }
  let parts = node.children.map(formula)
  let (first, second, third, ..) = parts + (none,) * 3
  let mark = if parts.len() == 2 { node.children.at(1).text } else { "" }
  if tag == "mfrac" and node.at("linethickness", default: "") == "0" { math.mat(delim: none, (first,), (second,)) }
  else if tag == "mfrac" { math.frac(first, second) }
  else if tag == "msqrt" { math.sqrt(parts.sum(default: [])) }
  else if tag == "mroot" { math.root(second, first) }
  else if tag == "msub" { math.attach(first, b: second) }
  else if tag == "msup" and mark in ("′", "″", "‴") { math.attach(first, tr: math.primes("′″‴".clusters().position(each => each == mark) + 1)) }
  else if tag == "msup" { math.attach(first, t: second) }
  else if tag == "msubsup" { math.attach(first, b: second, t: third) }
  else if tag == "mover" and mark in accents { math.accent(first, accents.at(mark)) }
  else if tag == "mover" and mark == "―" { math.overline(first) }
  else if tag == "mover" and mark == "⏞" { math.overbrace(first) }
  else if tag == "munder" and mark == "―" { math.underline(first) }
  else if tag == "munder" and mark == "⏟" { math.underbrace(first) }
  else if tag in ("mover", "munder", "munderover") {
    // A sum keeps Typst's own rule, which sets its limits beside it within a line.
    let base = if node.children.first().text in ("∑", "∏") { first } else { math.limits(first) }
    if tag == "mover" { math.attach(base, t: second) } else { math.attach(base, b: second, t: third) }
  }
  else if tag == "mphantom" { hide(parts.sum(default: [])) }
  else if tag == "menclose" and node.at("notation", default: "") == "box" {
    box(stroke: 0.04em, inset: (x: 0.25em), outset: (y: 0.4em), math.equation(math.display(parts.sum(default: []))))
  }
  else if tag == "menclose" { math.cancel(parts.sum(default: [])) }
  else { fenced(node.children, parts) }
}
