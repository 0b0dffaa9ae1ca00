#pragma once

namespace breakeven::report {

/// Blue and orange stay apart for the common kinds of colour blindness.
inline constexpr const char* page_style = R"(
:root {
  color-scheme: light dark;
  --paper: #fff; --ink: #1c2128; --faint: #59636e; --rule: #dde1e6; --panel: #f4f6f8;
  --cpu: 31, 119, 200; --gpu: 230, 115, 10; --staged: 26, 145, 100; --plain: 120, 128, 138;
}
@media (prefers-color-scheme: dark) {
  :root { --paper: #14171c; --ink: #e8ebef; --faint: #a0a9b4; --rule: #343a43; --panel: #1f242b; }
}
* { box-sizing: border-box; print-color-adjust: exact; }
body {
  max-width: 64rem; margin: 0 auto; padding: 1.5rem 1rem 3rem; overflow-wrap: anywhere;
  font: 16px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
}
h1 { margin: 0 0 1rem; font-size: 1.7rem; }
h2 { margin: 2.2rem 0 .4rem; padding-top: 1rem; border-top: 1px solid var(--rule); }
p { max-width: 46rem; margin: .4rem 0; }
small { font-size: .85rem; font-weight: normal; color: var(--faint); }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1.2rem; margin: 0; }
dt { color: var(--faint); }
dd { margin: 0; }
summary { margin-top: 1.2rem; cursor: pointer; font-weight: 600; }
.advice {
  margin: .7rem 0; padding: .4rem 1rem; background: var(--panel);
  border-left: 4px solid rgb(var(--gpu));
}
.advice p + p { font-weight: 600; }
.cpu { --hue: var(--cpu); }
.gpu { --hue: var(--gpu); }
.staged { --hue: var(--staged); }
.plain { --hue: var(--plain); }
.figures {
  display: grid; gap: 1.6rem 2.5rem; margin-top: 1rem;
  grid-template-columns: repeat(auto-fill, minmax(min(22rem, 100%), 1fr));
}
figure { margin: 0; break-inside: avoid; }
figure:has(.bars) + figure { margin-top: 1.6rem; }
figcaption { margin-bottom: .4rem; font-weight: 600; }
figcaption small { display: inline-block; }
svg { display: block; width: 100%; }
svg text { font-size: 12px; fill: var(--faint); }
svg .rule { stroke: var(--rule); }
svg polyline { fill: none; stroke: rgb(var(--hue)); stroke-width: 2; }
svg circle { fill: rgb(var(--hue)); stroke: rgb(var(--hue)); }
svg .dashed polyline { stroke-dasharray: 5 4; stroke-width: 1.5; }
svg .dashed circle { fill: var(--paper); }
ul { margin: 0; padding: 0; list-style: none; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; font-size: .85rem; }
.legend i { display: inline-block; margin-right: .35rem; vertical-align: middle; }
.line { width: 1.2rem; border-top: 2px solid rgb(var(--hue)); }
.line.dashed { border-top-style: dashed; }
.box { width: .8rem; height: .8rem; background: rgb(var(--hue)); }
.map {
  width: 100%; table-layout: fixed; border-spacing: 1px; text-align: center; white-space: nowrap;
  font-size: clamp(9px, 2.9vw, 13px); line-height: 2.3;
}
.map th, .map td { padding: 0; }
.map th { font-weight: normal; color: var(--faint); }
.slightly { background: rgba(var(--hue), .2); }
.clearly { background: rgba(var(--hue), .45); }
.far { background: rgba(var(--hue), .72); }
.neither { background: var(--panel); color: var(--faint); }
.bars li {
  display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline;
  gap: 0 1rem; margin-bottom: .5rem; font-size: .9rem;
}
.bars div { display: flex; width: 100%; height: .6rem; background: var(--panel); }
.bars i { background: rgb(var(--hue)); }
)";

}  // namespace breakeven::report
