import { toUtf8 } from '../../corpus/formats/charset.ts';
import type { HttpResponse } from './exchange.ts';

/** Block pages are small, so a larger successful response is examined only if it has a block page's title. */
const MAX_SMALL_PAGE_BYTES = 24 * 1024;
const MAX_READ_BYTES = 128 * 1024;
const TITLE_WITHIN_BYTES = 2048;
/** A block page has little text and few links. A page with more is content, whatever it mentions. */
const MAX_TEXT_CHARS = 1500;
const MAX_LINKS = 12;
/** A page this short is a block page if its title or its text reads like one. A longer page needs both. */
const SHORT_PAGE_CHARS = 500;

/**
 * Markup that is only on a vendor's block page. Its scripts are no sign, since it adds them to every page it protects.
 */
const VENDOR_MARKUP: [name: string, markup: RegExp][] = [
  [
    'cloudflare',
    /_cf_chl_opt|cf-browser-verification|"block_headline"|used Cloudflare to restrict|^error code: 10\d\d/,
  ],
  ['akamai', /errors(?:\.|&#46;)edgesuite|Reference(?: |&#32;)(?:#|&#35;)18(?:\.|&#46;)|sec-if-cpt-container/],
  ['datadome', /(?:ct|geo)\.captcha-delivery\.com\/(?:[ci]\.js|captcha|interstitial)/],
  ['perimeterx', /id=["']px-captcha|captcha\.px-cdn\.net/],
  ['imperva', /Incapsula incident ID|_Incapsula_Resource\?(?:SWUDNSAI|CWUDNSAI)/],
  ['aws-waf', /window\.gokuProps|AwsWafIntegration\.checkForceRefresh/],
  ['sucuri', /Sucuri WebSite Firewall - Access Denied|sucuri_cloudproxy_js/],
  ['ddos-guard', /\/\.well-known\/ddos-guard\/js-challenge/],
  ['anubis', /id="anubis_challenge"/],
  ['aliyun-waf', /errors\.aliyun\.com|name="aliyun_waf_aa"|_____tmd_____\/punish/],
  ['fastly', /\/_fs-ch-\w+\/assets\//],
  // CloudFront uses the same page for an origin that is down, with another first sentence.
  ['cloudfront', /could not be satisfied[\s\S]{0,200}(?:Request blocked|block access from your country)/],
  ['azure-waf', /Azure WAF JS Challenge|\/\.azwaf\/(?:jsc|captcha)\//],
  ['bunny', /\/\.bunny-shield\/assets\/shield-challenge/],
  ['siteground', /\/\.well-known\/sgcaptcha\//],
  ['radware', /<title>Radware Captcha Page/i],
];

const anyOf = (...phrases: string[]) => new RegExp(phrases.join('|'), 'i');
const whole = (...phrases: string[]) => new RegExp(`^(?:${phrases.join('|')})[.!?…！。 ]*(?:$|[|–—] |- )`, 'i');

const WORDINGS: { name: string; title: RegExp; text: RegExp }[] = [
  {
    name: 'captcha',
    title: whole(
      'just a moment|one moment, please|attention required|checking your browser|pardon our interruption',
      '(?:security|robot|bot|browser|captcha) (?:check|challenge|verification)|human verification|verification required',
      'captcha(?: required)?|are you (?:a )?(?:robot|human)|(?:please )?verify (?:that )?you are (?:a )?human',
      '(?:vercel )?security checkpoint|client challenge|making sure you\\S{1,6}re not a bot',
      '(?:百度)?安全验证|人机验证|访问验证|滑动验证(?:页面)?|请输入验证码|验证码拦截|请稍候',
    ),
    text: anyOf(
      "(?:verify|verifying|confirm|prove|make sure) (?:that )?you(?: are|['’]re) (?:a |not a )?(?:human|robot|bot)",
      "(?:think|believe|suspect) (?:that )?you(?: are| were|['’]re| m(?:ay|ight) be) an? (?:ro)?bot",
      'are you a (?:robot|human)\\?|checking your browser before|enable javascript and cookies to continue',
      '(?:complete|solve) the (?:captcha|security check|challenge)(?: below)? to (?:continue|access|proceed)',
      'unusual (?:traffic|activity) from your|detected unusual traffic|please (?:complete|solve) the captcha',
      '请完成(?:安全|人机|下方)?验证|[拖滑]动(?:下方)?滑块|输入验证码.{0,4}继续|异常(?:访问|流量)|访问异常',
    ),
  },
  {
    name: 'too-many-requests',
    title: whole('(?:error )?(?:429\\W{0,3})?too many requests|rate limit(?:ed| exceeded)|(?:访问|请求)过于频繁'),
    text: anyOf(
      '^too many requests|^rate limit exceeded|too many requests(?: from your|[.,!] (?:please )?(?:try|slow|wait))',
      "you(?: are|['’]re| have been) (?:being )?rate.limited|you(?: have|['’]ve)? (?:sent|made) too many requests",
      '(?:访问|请求|操作)(?:过于|太过?)频繁|(?:访问|请求)频率过[高快]|(?:訪問|請求)過於頻繁',
    ),
  },
  {
    name: 'access-denied',
    title: whole(
      'access (?:to this page has been )?(?:denied|blocked)|request (?:rejected|blocked)|访问被拒绝|网站防火墙',
    ),
    text: anyOf(
      'your (?:ip(?: address)?|access|request) (?:has been|was|is) (?:temporarily )?(?:blocked|banned)',
      'you have been (?:temporarily )?blocked|the requested url was rejected|(?:访问|请求|IP)已?被(?:拦截|阻断|封禁)',
    ),
  },
];

/** With a challenge's title, this is as good as a challenge's text. Any app may say it, so alone it is no sign. */
const ASKS_FOR_BROWSER = anyOf(
  '(?:enable|allow|(?:turn|switch) on) (?:both )?(?:cookies|javascript)',
  '(?:cookies|javascript) (?:is |are |must be )?(?:enabled|disabled|(?:turned|switched) o(?:n|ff))',
);
/** The title of a page that explains an error, and so repeats its words. */
const EXPLAINS = /\b(?:guide|how to|what is|fix(?:ing)?|explained|troubleshooting|docs|documentation|reference|faq)\b/i;
const CODE_SAMPLE = /<(code|pre|blockquote)[\s>][\s\S]{0,2000}?<\/\1>/gi;
const QUOTATION = /(?:["“]|&quot;|&ldquo;)[^"“”]{1,200}?(?:["”]|&quot;|&rdquo;)/g;
/** A clause that says when an error comes, and not that it has. */
const CONDITION = /\b(?:if|when(?:ever)?|unless|means|indicates)\b[^.,:;!?]{0,200}/gi;
/** Imperva adds this script to every page. Its stub has nothing else but a `noindex`. */
const IMPERVA_SCRIPT = '/_Incapsula_Resource?';

const TITLE = /<title[^<>]{0,100}>([^<]{0,200})</i;
const MESSAGE_FIELD = /<textarea(?![^<>]{0,200}captcha)/i;
const CAPTCHA_WIDGET = /class=["']?(?:g-recaptcha|h-captcha|cf-turnstile)/;
const OTHER_FIELD = /<select|<input(?![^<>]{0,200}type=["']?(?:hidden|submit))/i;
const VISIBLE = /[^\t\n\r ]/;
const SPACES = /[\t\n\r ]{2,}|[\t\n\r]/g;
const UNSEEN_END: Record<string, RegExp> = { script: /<\/script/gi, style: /<\/style/gi, title: /<\/title/gi };
const UNSEEN_START = /<(script|style|title)\b/iy;

const titleOf = (html: string) => TITLE.exec(html)?.[1]?.trim() ?? '';
const vendorOf = (html: string) => VENDOR_MARKUP.find(([, markup]) => markup.test(html))?.[0];
const wordingOfTitle = (title: string) => WORDINGS.find((wording) => wording.title.test(title));
const wordingOfText = (text: string) => WORDINGS.find((wording) => wording.text.test(text));

/** A longer page's text must bear out its title, in words that are no quotation, no condition and not the title again. */
function confirmed(byTitle: (typeof WORDINGS)[number], title: string, text: string) {
  const said = text.replace(title, '').replace(QUOTATION, '').replace(CONDITION, '').trim();
  return wordingOfText(said) ?? (byTitle.name === 'captcha' && ASKS_FOR_BROWSER.test(said) ? byTitle : undefined);
}

/**
 * The visible text, or undefined as soon as there is too much for a block page. `html` has one character for each byte.
 */
function scantText(html: string): string | undefined {
  let text = '';
  let links = 0;
  for (let at = 0; at < html.length; ) {
    const next = html.indexOf('<', at);
    const tagAt = next < 0 ? html.length : next;
    const run = html.slice(at, tagAt);
    // Long runs are cut before their spaces are collapsed, which is the costly step.
    if (VISIBLE.test(run)) text += `${run.slice(0, 4 * MAX_TEXT_CHARS).replace(SPACES, ' ')} `;
    if (html.startsWith('<a ', tagAt)) links++;
    if (text.length > MAX_TEXT_CHARS || links > MAX_LINKS) return undefined;
    at = endOfTag(html, tagAt);
  }
  return text;
}

function endOfTag(html: string, tagAt: number): number {
  UNSEEN_START.lastIndex = tagAt;
  const closing = UNSEEN_END[UNSEEN_START.exec(html)?.[1]?.toLowerCase() ?? ''];
  if (closing) closing.lastIndex = tagAt;
  const lastTagAt = closing ? (closing.exec(html)?.index ?? html.length) : tagAt;
  return html.indexOf('>', lastTagAt) + 1 || html.length;
}

/** The only wordings outside ASCII are Chinese, so GB18030 is the likeliest legacy encoding. */
function decode(latin1: string): string {
  if (!/[\x80-\xff]/.test(latin1)) return latin1;
  return toUtf8(Buffer.from(latin1, 'latin1'), 'charset=gb18030').bytes.toString();
}

function vendorByHeaders({ status, headers }: HttpResponse): string | undefined {
  if (headers['cf-mitigated'] === 'challenge') return 'cloudflare';
  if (headers['x-amzn-waf-action']) return 'aws-waf';
  if (headers['sg-captcha'] === 'challenge') return 'siteground';
  if (headers['x-vercel-mitigated']) return 'vercel';
  return status === 429 && headers['x-kpsdk-ct'] ? 'kasada' : undefined;
}

/** Names the challenge or block page that a response is, whatever its status, or undefined for any other. */
export function blockPageOf(response: HttpResponse): string | undefined {
  const { status, headers, body } = response;
  const announced = vendorByHeaders(response);
  if (announced) return announced;
  const isRedirectOrMissing = (status >= 300 && status < 400) || status === 404 || status === 410;
  if (isRedirectOrMissing || !/html|text\/plain|^$/i.test(headers['content-type'] ?? '')) return undefined;
  if (status < 300 && body.length > MAX_SMALL_PAGE_BYTES) {
    if (!wordingOfTitle(decode(titleOf(body.toString('latin1', 0, TITLE_WITHIN_BYTES))))) return undefined;
  }

  const html = body.toString('latin1', 0, MAX_READ_BYTES);
  const scant = scantText(html);
  if (scant === undefined) return status < 300 ? undefined : vendorOf(html.slice(0, MAX_SMALL_PAGE_BYTES));
  // A page that was served as a success may show a wall's markup or words as an example.
  const own = status < 300 ? html.replace(CODE_SAMPLE, '') : html;
  const isImpervaStub = scant === '' && html.includes(IMPERVA_SCRIPT) && /noindex/i.test(html);
  const vendor = isImpervaStub ? 'imperva' : vendorOf(own);
  if (vendor) return vendor;

  const title = decode(titleOf(html));
  if (status < 300 && EXPLAINS.test(title)) return undefined;
  const text = decode(scantText(own) ?? scant)
    .replace(SPACES, ' ')
    .trim();
  // An ordinary page's comment form may also ask for proof of being human.
  const isBare = status >= 400 || (scant.length <= SHORT_PAGE_CHARS && !MESSAGE_FIELD.test(html));
  const byTitle = wordingOfTitle(title);
  const wording = isBare ? (byTitle ?? wordingOfText(text)) : byTitle && confirmed(byTitle, title, text);
  if (!wording) return isBare && CAPTCHA_WIDGET.test(html) && !OTHER_FIELD.test(html) ? 'captcha' : undefined;
  // A 429 that says "too many requests" adds nothing to its status.
  return status === 429 && wording.name === 'too-many-requests' ? undefined : wording.name;
}
