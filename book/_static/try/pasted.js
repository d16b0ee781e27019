// The story in what a person pastes: the twin of sumbook.usertext.pasted.

import { split } from "./sentences.js";
import { startsLower } from "./text.js";

export function story(rules, p, pasted) {
  const replaced = (text, table) =>
    Object.entries(table).reduce((done, [rule, by]) => p[rule].sub(done, by), text);

  function unescaped(entity) {
    const code = Number(entity.slice(1, -1).replace("#", "0")); // 039 or 0x27
    const name = entity[1] === "#" ? `#${code};` : entity.slice(1);
    if (Object.hasOwn(rules.entities, name)) return rules.entities[name];
    if (entity[1] !== "#") return entity;
    return code > 0x10ffff ? "\ufffd" : String.fromCodePoint(code);
  }

  function isStory(paragraph) {
    if (paragraph.split(" ").length > rules.longest_title) return true;
    const stops = (each) => p.FINISHED.search(each) && p.HAS_STOP.search(each);
    return [...split(rules, p, paragraph)].some(stops) && !p.BYLINE.match(paragraph);
  }

  const opens = (line) =>
    rules.openers.includes(p.FIRST_WORD.match(line)?.[0].toLowerCase()) || p.DATELINE.match(line);

  function wraps(line, following, width) {
    if (p.FINISHED.search(line)) return p.ABBREVIATED.search(line) && !opens(following);
    const hangs = line.endsWith(",") || rules.dangling.includes(line.split(" ").at(-1));
    if (startsLower(following) || hangs) return true;
    return [...line].length >= rules.full_line * width && !opens(following);
  }

  function unwrapped(block) {
    const lines = block.split("\n").filter(Boolean);
    const width = lines.reduce((most, line) => Math.max(most, [...line].length), 0);
    const paragraphs = [];
    for (const [i, line] of lines.entries()) {
      if (!(i && wraps(lines[i - 1], line, width))) paragraphs.push([]);
      paragraphs.at(-1).push(line);
    }
    return paragraphs.map((paragraph) => paragraph.join(" "));
  }

  const text = replaced(p.ENTITY.sub(replaced(pasted, rules.markup), unescaped), rules.spelling);
  const paragraphs = text.split("\n\n").flatMap(unwrapped);
  const start = Math.max(paragraphs.findIndex(isStory), 0);
  return p.DATELINE.sub(paragraphs.slice(start).join("\n"), "");
}
