import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Prose } from '../../corpus/filters/quality/prose.ts';
import { tokenize } from '../../corpus/tokens.ts';
import { PROSE, textOf } from './pages.ts';

const reads = (cases: string[][]) =>
  test.each(cases)('%s', async (_, html, markdown) => {
    expect(await textOf(`<article>${html}</article>`)).toBe(markdown);
  });

describe('raised, lowered and struck text', () => {
  reads([
    ['powers', '100<sup>2</sup> and 2<sup>31</sup>-1 and 10<sup>−3</sup>', '100^2 and 2^{31}-1 and 10^{−3}'],
    ['a power of a power', '2<sup>2<sup>n</sup></sup>', '2^{2^n}'],
    ['indices', 'H<sub>2</sub>O, x<sub>i</sub><sup>2</sup>, a<sub>1</sub>0', 'H_2O, x_i^2, a_{1}0'],
    ['an exponent in pieces', '10<sup>-</sup><sup>3</sup>', '10^{-3}'],
    ['by style', '10<span style="vertical-align: super">6</span> m', '10^6 m'],
    ['shifted by a length', '10<span style="position:relative;top:-4.0pt">6</span> m', '10 6 m'],
    ['aligned by a length', '10<span style="vertical-align: 0.4em">6</span> m', '10 6 m'],
    ['in code', '<code>2<sup>63</sup>-1</code>', '`2^{63}-1`'],
    ['in a listing', '<pre>x = 2<sup>31</sup> - a<sub>i</sub></pre>', '```\nx = 2^{31} - a_i\n```'],
    ['ordinals and signs', 'the 21<sup>st</sup> Mill<sup>®</sup>', 'the 21st Mill®'],
    ['a fraction', '2<sup>1</sup>&frasl;<sub>2</sub> cups', '2 1/2 cups'],
    ['small print', 'Price<sup>valid until the end of May</sup>', 'Price valid until the end of May'],
    ['one that is never closed', '<div>m<sup>2<p>Next', 'm^2\n\nNext'],
    ['a link in a mark', 'Built in 1887<sup><a href="#n">3</a></sup> by them', 'Built in 1887[3] by them'],
    ['a mark in a link', 'Built in 1887<a href="#n"><sup>3</sup></a> by them', 'Built in 1887[3] by them'],
    ['a mark by its class', 'Built in 1887<a class="footnote-ref" href="#n">3</a>.', 'Built in 1887[3].'],
    ['a mark in brackets', 'Built in 1887<sup><a href="#n">[3]</a></sup>.', 'Built in 1887[3].'],
    [
      'two marks',
      'It was built in 1887<sup><a href="#a">3</a></sup><sup><a href="#b">4</a></sup>',
      'It was built in 1887[3][4]',
    ],
    ['a deletion', 'Now <del>120</del><ins>95</ins> pounds', 'Now ~~120~~ 95 pounds'],
    ['a struck price', '$95<span style="text-decoration: line-through">$120</span>', '$95 ~~$120~~'],
    ['a quotation', 'She said <q>no</q>.', 'She said “no”.'],
  ]);
});

describe('words that touch in the source', () => {
  reads([
    ['a term and its type', '<dt><b>depth</b><span class="classifier">float</span>', 'depth float'],
    ['blocks by style', '<p><span style="display:block">one</span><span style="display:block">two</span>', 'one\ntwo'],
    ['flex items', '<div style="display:flex"><span>12</span><span>34</span></div>', '12 34'],
    ['two named numbers', '<span class="old">120</span><span class="new">95</span>', '120 95'],
    ['a label and its value', '<span class="label">Author</span><span class="value">Ada</span>', 'Author Ada'],
    [
      'two links',
      'Filed under the tags <a href="/a">mills</a><a href="/b">weirs</a>',
      'Filed under the tags mills weirs',
    ],
    ['an image between numbers', '3<img src="times.gif">4', '3 4'],
    ['a word in pieces', '<span class="cap">M</span><span class="rest">ills</span> un<b>do</b>ne', 'Mills undone'],
    ['a number in pieces', '<span>20</span><span>24</span>, <b>1</b>0', '2024, 10'],
    ['a number and a named one', '$19<span class="cents">99</span>, 120<ins>95</ins>', '$19 99, 120 95'],
    ['a dotted name', '<span class="module">list.</span><span class="name">append</span>', 'list.append'],
    ['a decimal', '<span class="whole">19.</span><span class="cents">99</span>', '19.99'],
  ]);
});

describe('text that is shown in another way', () => {
  reads([
    ['emoji', 'We <img alt="❤️" src="e.png"> it <img class="smilie" alt=":)">', 'We ❤️ it :)'],
    ['drawn letters', '<img alt="T">he <img alt="髙">橋 <img alt=";)">', 'The 髙橋 ;)'],
    ['a tick', '<table><tr><td>A<td>B<tr><td>x<td><img alt=Yes></table>', '| A | B |\n| --- | --- |\n| x | Yes |'],
    ['ruby', '町の<ruby><rb aria-hidden="true">図書<rt>としょ<rb>館<rt>かん</ruby>は', '町の図書館は'],
    ['a drop cap', '<span aria-hidden="true"><b>M</b>ills</span><span class="sr-only">Mills</span> turn', 'Mills turn'],
    [
      'a copy with no known class',
      '<span class="x">Mills</span><span aria-hidden="true">Mills</span> turn',
      'Mills turn',
    ],
    ['an icon', 'Call <i class="material-icons" aria-hidden="true">phone</i> us', 'Call us'],
    [
      'a hint',
      'You can see <a href="/m">it<span class="sr-only"> (new tab)</span></a> on the map.',
      'You can see it on the map.',
    ],
    ['a hidden first word', '<p><span hidden>No</span>Yes', 'Yes'],
    [
      'Cloudflare',
      'npm i <a href="/cdn-cgi/l" data-cfemail="21554845445261130f100f11">[email&#160;protected]</a>',
      'npm i tides@2.1.0',
    ],
    ['an edit link', '<h2>Use<span class="mw-editsection">[<a href="?e">edit</a>]</span></h2>', '## Use'],
    ['a line that is no heading', '<p># ls<br>```', '\\# ls\n\\```'],
  ]);
});

describe('list numbers', () => {
  reads([
    ['reversed', '<ol reversed><li>c<li>b<li>a</ol>', '3. c\n2. b\n1. a'],
    ['values', '<ol start=-1><li>a<li value=7>b<li>c</ol>', '-1. a\n7. b\n8. c'],
    ['letters', '<ol type=A start=26><li>a<li>b</ol>', 'Z. a\nAA. b'],
    ['Roman', '<ol style="list-style-type: lower-roman" start=4><li>a</ol>', 'iv. a'],
    ['sections as items', '<ul><li><h2>Use</h2><p>a<ul><li>b</ul></ul>', '## Use\n\na\n\n- b'],
    ['after an item with no text', '<ol><li><img src=a.png><li>b</ol>', '2. b'],
  ]);
});

describe('notes and questions', () => {
  reads([
    ['a warning', '<p>A<aside class="admonition warning"><p>Mind the gap.</aside>', 'A\n\nMind the gap.'],
    ['a note by its first word', '<p>A<aside><p><b>Note:</b> Mind the gap.</aside>', 'A\n\nNote: Mind the gap.'],
    ['no other aside', '<p>A<aside><p>More from us</aside>', 'A'],
    ['a button in a heading', '<h2><button>Opening times</button></h2><p>Noon.', '## Opening times\n\nNoon.'],
    [
      'a question with its folded answer',
      '<button aria-controls="a"><span>When?</span></button><div id="a" hidden><p>Noon.</div><button>Send</button>',
      'When?\n\nNoon.',
    ],
  ]);
});

describe("KaTeX's HTML with no MathML", () => {
  const span = (name, html) => `<span class="${name}">${html}</span>`;
  const row = ([height, html]) =>
    `<span style="top:${-3 - height}em;"><span class="pstrut" style="height:3em;"></span>${span('mord', html)}</span>`;
  const stack = (name, ...rows) =>
    span(name, span('vlist-t', span('vlist-r', span('vlist', rows.map(row).join('')) + span('vlist-s', '\u200b'))));
  const katex = (html) => span('katex', `<span class="katex-html" aria-hidden="true">${html}</span>`);
  const fraction = stack('mfrac', [-0.7, '4'], [0.2, ''], [0.7, '3']);
  reads([
    ['a fraction', katex(fraction), '$\\frac{3}{4}$'],
    [
      'a power',
      katex(span('mord', '1') + span('mord', span('mord', '0') + stack('msupsub', [0.4, '22']))),
      '$10^{22}$',
    ],
    ['a power of a bracket', katex(span('mord', '(a+b)') + stack('msupsub', [0.4, '2'])), '$( a + b )^{2}$'],
    ['a struck sign', katex(`a${span('mrel', '\ue020')}${span('mrel', '=')}b`), '$a \\neq b$'],
    ['an index', katex(span('mord', 'x') + stack('msupsub', [-0.2, '1'])), '$x_{1}$'],
    ['a root', katex(stack('sqrt', [0, '27'], [0.1, ''])), '$\\sqrt{27}$'],
    ['limits', katex(stack('op-limits', [-1, 'i'], [0, '∑'], [1, 'n'])), '$\\sum_{i}^{n}$'],
    ['a matrix, as its symbols from the top down', katex(stack('col-align-c', [1, fraction], [-1, '5'])), '3 4 5'],
  ]);
});

describe('formulas', () => {
  const half = '<mfrac><mn>1</mn><mn>2</mn></mfrac>';
  const annotated = `<math><semantics>${half}<annotation encoding="application/x-tex">\\tfrac12</annotation></semantics></math>`;
  reads([
    ['MathML', `a <math>${half}</math> b`, 'a $\\frac{1}{2}$ b'],
    ['displayed MathML', '<math display="block"><mi>sin</mi><mo>&af;</mo><mi>x</mi></math>', '$$\\sin x$$'],
    [
      'MathML with a prefix',
      '<mml:math><mml:msup><mml:mn>10</mml:mn><mml:mn>3</mml:mn></mml:msup></mml:math>',
      '$10^{3}$',
    ],
    ['malformed MathML', '<math><mfrac><mn>1</mn><mn>2</mn><mn>3</mn></mfrac></math>', '1 2 3'],
    ['content MathML', '<math><apply><plus/><cn>1</cn><cn>2</cn></apply></math>', '1 2'],
    [
      'KaTeX',
      `<span class="katex-display"><span class="katex"><span>${annotated}</span><span aria-hidden="true">21</span></span></span>`,
      '$$\\tfrac12$$',
    ],
    ['a comment, in a file with old line ends', '<script type="math/tex">a % why\r+ b</script>', '$a + b$'],
    ['MathJax 2', 'a <script type="math/tex">x<y</script> b', 'a $x<y$ b'],
    [
      'MathJax 2, rendered',
      `<span class="MathJax_Preview">1/2</span><div class="MathJax_Display"><span class="MathJax"><nobr>12</nobr><math>${half}</math></span></div>
      <script type="math/tex; mode=display">% <![CDATA[\n1 \\over 2 %]]></script>`,
      '$$1 \\over 2$$',
    ],
    [
      'MathJax 3',
      `<mjx-container display="true"><mjx-math></mjx-math><mjx-assistive-mml><math>${half}</math></mjx-assistive-mml></mjx-container>`,
      '$$\\frac{1}{2}$$',
    ],
    [
      'MathJax 3, drawn in HTML',
      `<mjx-container><mjx-math><mjx-msubsup><mjx-mi><mjx-c class="mjx-c1D465"></mjx-c></mjx-mi><mjx-script><mjx-mn><mjx-c class="mjx-c32"></mjx-c></mjx-mn><mjx-mn><mjx-c class="mjx-c31"></mjx-c></mjx-mn></mjx-script></mjx-msubsup></mjx-math></mjx-container>`,
      '$x_{1}^{2}$',
    ],
    [
      'MathJax 3, drawn in SVG',
      `<mjx-container><svg><g data-mml-node="math"><g data-mml-node="mfrac"><g data-mml-node="mn"><use data-c="33"/></g><g data-mml-node="mn"><use data-c="34"/></g><rect/></g></g></svg></mjx-container>`,
      '$\\frac{3}{4}$',
    ],
    [
      'MediaWiki',
      'a <span class="mwe-math-element"><span style="display: none"><math alttext="{\\displaystyle r^{2}}"></math></span><img alt="r^{2}"></span>',
      'a $r^{2}$',
    ],
    [
      'hidden MathML and its image',
      `a <span hidden>${annotated}</span><img class="tex" alt="\\tfrac12">`,
      'a $\\tfrac12$',
    ],
    [
      'Sphinx',
      '<img class="math" alt="h &gt; 0"><div class="math"><p><img alt="a % why\n+ b"></div>',
      '$h > 0$\n\n$$a + b$$',
    ],
    ['Doxygen', 'a <img class="formulaInl" alt="$ x $"><p><img class="formulaDsp" alt="\\[ y \\]">', 'a $x$\n\n$$y$$'],
    ['WordPress', '<img src="/latex.php?latex=a%2Bb&bg=fff"> and $latex c$', '$a+b$ and $c$'],
    ['any image of TeX', '<img alt="\\sqrt{2}"> <img alt="C:\\times\\a.png">', '$\\sqrt{2}$'],
    ['TeX in the text', 'If \\( a \\) then \\[ b \\\\[2pt] c \\]', 'If $a$ then $$b \\\\[2pt] c$$'],
    [
      'an environment',
      '\\begin{align}a\\end{align} $$\\begin{align}b\\end{align}$$',
      '$$\\begin{align}a\\end{align}$$ $$\\begin{align}b\\end{align}$$',
    ],
    ['a formula set in HTML', '<span class="math"><i>a</i> + <i>b</i><sup>2</sup></span>', 'a + b^2'],
    ['short TeX', 'Let <span class="math">n</span> be <div class="math">x^2</div>', 'Let $n$ be\n\n$$x^2$$'],
    ['TeX with no delimiters', '<span class="math inline">\\frac{a}{b}</span>', '$\\frac{a}{b}$'],
    [
      'escaped brackets that are no TeX',
      '<code>\\(a\\)</code>, \\(.*\\) and \\[1\\]',
      '`\\(a\\)`, \\(.*\\) and \\[1\\]',
    ],
    ['a passage that asks to be rendered', '<span class="mathjax">Let $x$ be <i>od</i>d</span>', 'Let $x$ be odd'],
  ]);
});

describe('code', () => {
  const sample = (language = '') => `\`\`\`${language}\nif a:\n\n  b = 1\n\`\`\``;
  const lines = (write: (line: string, number: number) => string) =>
    ['if a:', '', '  b = <span>1</span>'].map((line, index) => write(line, index + 1)).join('');
  const plain = lines((line) => `${line}\n`);
  reads([
    [
      'inline',
      'Pass <code>is</code> or <kbd><kbd>a`</kbd></kbd> to <code>i</code><code>n </code>it',
      'Pass `is` or `` a` `` to `in` it',
    ],
    [
      'Pygments',
      `<div class="highlight-python notranslate"><pre>${lines((line, n) => `<span class="linenos">${n}</span>${line}\n`)}</pre></div>`,
      sample('python'),
    ],
    [
      'a gutter in a table',
      `<figure class="highlight py"><table><tr><td class="gutter"><pre>1<br>2<br>3</pre><td><pre>${lines((line) => `<span class="line">${line}</span><br>`)}</pre></table></figure>`,
      sample('py'),
    ],
    ['a gutter with no name', `<table><tr><td><pre>1\n2\n3</pre><td><pre>${plain}</pre></table>`, sample()],
    [
      'numbers that are the code',
      '<pre class="line-numbers"><code><span>1</span> + 2</code></pre><pre>1\n2</pre>',
      '```\n1 + 2\n```\n\n```\n1\n2\n```',
    ],
    [
      'Chroma',
      `<pre><code data-lang="py">${lines((line, n) => `<span class="line"><span class="ln">${n}</span><span class="cl">${line}\n</span></span>`)}</code></pre>`,
      sample('py'),
    ],
    ['line numbers with no name', `<pre>${lines((line, n) => `<b>${n}</b>${line}\n`)}</pre>`, sample()],
    ['newlines between tokens', '<pre class="fragment"><b>a</b>\n<b>b</b></pre>', '```\na\nb\n```'],
    ['Shiki', `<pre>${lines((line) => `<span class="line">${line}</span>\n`)}</pre>`, sample()],
    ['lines with no newlines', `<pre>${lines((line) => `<span data-line>${line}</span>`)}</pre>`, sample()],
    ['Docusaurus', `<pre>${lines((line) => `<span class="token-line">${line}<br></span>`)}</pre>`, sample()],
    [
      'Expressive Code',
      `<pre>${lines((line) => `<div class="ec-line"><div class="code">${line || '\n'}</div></div>`)}</pre>`,
      sample(),
    ],
    [
      'Prettify',
      `<pre class="prettyprint lang-py linenums"><ol class="linenums">${lines((line) => `<li>${line}</li>`)}</ol></pre>`,
      sample('py'),
    ],
    [
      'Doxygen',
      `<div class="fragment">${lines((line, n) => `<div class="line"><span class="lineno"> ${n}</span>${line}</div>\n`)}<div class="ttc">Tip</div></div>`,
      sample(),
    ],
    [
      'a gist',
      `<table class="js-file-line-container">\n${lines((line, n) => `<tr>\n <td class="blob-num" data-line-number="${n}"></td>\n <td class="blob-code">${line || '\n'}</td>\n</tr>\n`)}</table>`,
      sample(),
    ],
    [
      'CodeMirror',
      `<div class="CodeMirror-code">${lines((line, n) => `<div><div class="CodeMirror-linenumber">${n}</div><pre class="CodeMirror-line">${line || '&#8203;'}</pre></div>`)}</div>`,
      sample(),
    ],
    ['lines in a code element', '<code>if a:<br>\n<br>\n&nbsp; b = 1</code>', sample()],
    ['a highlighted code element', `<code class="language-py">${plain}</code>`, sample('py')],
    [
      'toolbars and tooltips',
      `<div>py Copy</div><pre class="brush: py">${plain}<span hidden>Tip</span><a class="copy">Take</a></pre><div>Copy code</div>`,
      sample('py'),
    ],
    ['no language of the prose', `<div class="lang-en"><pre><span class="c">${plain}</span></pre></div>`, sample()],
    [
      'a signature laid out as a table',
      '<table class="memname"><tr><td>int f<td>(<td>int a,<tr><td><td><td>int b<td>)</table>',
      'int f ( int a, int b )',
    ],
    ['a slide’s fragment', '<div class="fragment"><p>Text</div>', 'Text'],
  ]);
});

describe('pages that are shown in another order', () => {
  const boundary = (id: number) => `<!--$?--><template id="B:${id}"></template><p>Wait<!--$-->…<!--/$--></p><!--/$-->`;
  reads([
    [
      'parts that React streams, one inside the other',
      `<p>a</p>${boundary(0)}<p>e</p><div hidden id="S:0"><p>b</p>${boundary(1)}<template id="P:2"></template></div>
      <div hidden id="S:2"><p>d</p></div><div hidden id="S:1"><div>c</div></div>`,
      'a\n\nb\n\nc\n\nd\n\ne',
    ],
    ['a part that never came', boundary(0), 'Wait…'],
    ['a part that holds itself', `<p>a</p><div hidden id="S:0">${boundary(0)}</div>`, 'a'],
    [
      'slots',
      `<x-card><template shadowrootmode="open"><h2><slot name="title">Untitled</slot></h2><p><slot></slot>!</p><slot name="end">Bye</slot></template>
      <style>p{}</style>Hello <b>you</b><span slot="title">Card</span><i slot="none">Lost</i></x-card>`,
      '## Card\n\nHello you!\n\nBye',
    ],
  ]);
});

test.each([
  ['powers', '<sup>2'.repeat(10_000)],
  ['MathML', `<math>${'<msqrt><mn>2</mn>'.repeat(10_000)}`],
  ['shadow roots', '<x-a><template shadowrootmode="open">2 '.repeat(5000)],
])('%s nested thousands deep lose no text', async (_, html) => {
  const text = await textOf(`<article><p>${PROSE.en}<div>${html}`);
  expect(text.match(/2/g)).toHaveLength(html.match(/2/g)?.length ?? 0);
});

test('the quality rules judge the prose between formulas, and take no prices for one', () => {
  const formulas = Array.from({ length: 20 }, (_, n) => `$$m_{${n}} = \\frac{\\alpha^{${n}}}{\\sqrt{\\beta}}$$`);
  const prose = Prose.of(tokenize(['Let $x_1$ cost $5 or $6.', ...formulas].join('\n\n')));
  expect(prose.lines.map(({ text }) => text)).toEqual(['Let  cost $5 or $6.']);
});

test('a raised, lowered or struck number never joins its neighbours, whatever stands around it', async () => {
  const wrappers = fc.array(fc.constantFrom('b', 'span', 'code', 'q', 'ins', 'a href="#n"', 'span class="math"'));
  const wrap = (tags: string[], html: string) =>
    tags.slice(0, 3).reduce((inner, tag) => `<${tag}>${inner}</${tag.split(' ')[0]}>`, html);
  const marks = fc.constantFrom('sup', 'sub', 'del', 'math');
  const property = fc.asyncProperty(wrappers, marks, wrappers, async (left, mark, middle) => {
    const html = `${wrap(left, '11')}${wrap(middle, `<${mark}>22</${mark}>`)}33`;
    expect(await textOf(`<p>${PROSE.en} ${html}`)).toMatch(/11\D+22\D+33/);
  });
  await fc.assert(property, { seed: 14, numRuns: 300 });
});
