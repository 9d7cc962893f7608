import { readPage } from '../../corpus/formats/read-page.ts';

const SAMPLE = `<html lang="en"><title>A title | A site</title><nav><a href="/">Home</a></nav>
<article><h1>A title</h1><p class="byline">By the editors, 2020-01-02</p>
<p>${'This sentence stands for the main text of an ordinary page. '.repeat(8)}</p></article>`;

/** A thread's first page loads the HTML reader and the models, which takes 0.3 s. That is done while nothing waits. */
export const warmUp = (): Promise<unknown> =>
  readPage({ url: 'https://example.org/a-title', contentType: 'text/html', body: Buffer.from(SAMPLE) });
