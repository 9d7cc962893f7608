// Sites name their elements freely, but mostly from one small vocabulary. The model learns what each role means
// once, and so understands a name that no training site happened to use, even inside a word such as `navfooter`.
import { LRUCache } from 'lru-cache';

/** A stem that is short, or part of other words, must stand alone. */
const alone = (stems: string) => `(?<![a-z])(?:${stems})(?![a-z])`;

const STEMS = {
  comments: `comment(?!ary)|kommentar|disqus|respond|discussion|pinglun|${alone('cmt|reply|replies')}`,
  sharing: 'share(?!d)|sharing|sharedaddy|shariff|social|addthis|addtoany|follow|facebook|whatsapp|weixin|qrcode',
  teasers: `relat(?!iv|ion)|recommend|teaser|popular|trending|latest|recent|similar|suggest|outbrain|taboola|read.?(?:more|next|also)|more.?(?:stor|news|artic|from|link)|also|tuijian|xiangguan|${alone('hot|rank|ranking')}`,
  adverts: `advert|sponsor|promo|banner|anzeige|werbung|affiliate|${alone('ads?|cta|dfp')}`,
  appeals: 'newsletter|subscri|sign.?up|paywall|regist|login|donat|piano|membership|feedback',
  notices: `cookie|consent|privacy|gdpr|disclaim|disclos|copyright|legal|modal|popup|overlay|tooltip|statement`,
  menus: `nav(?!a|y|ia)|menu|crumb|toolbar|skip|jump|masthead|${alone('toc|tools?')}`,
  pagers: `pagina|pager|paging|prev(?!iew|ent)|${alone('next')}`,
  margins: `side.?bar|aside|footer|${alone('side|rail|foot')}`,
  bylines: `author|autor|byline|meta(?!l)|publish|posted|timestamp|(?<!re)source|editor|signature|${alone('date|time|bio|tags?|info')}`,
  captions: 'caption|credit|legend|gallery|photo|figure|slide|carousel|video|player|bildunter',
  hidden: `(?<!overflow-)hidden|sr-only|screen.?reader|no.?print|${alone('hide|d-none')}`,
  reviews: '(?<!p)review|(?<![a-z])rating|testimonial',
  goods: `product|price|${alone('cart')}`,
  posts: `forum|thread|topic|message|answer|postbit|${alone('bb')}`,
  leads: `stand.?first|summary|excerpt|abstract|intro|sub.?(?:title|head)|chap[oô]|vorspann|${alone('lead|lede|dek|deck')}`,
  bodies: `(?:article|entry|post|story|news|blog|main|detail|body)[-_]*(?:body|content|text|txt)|rich.?text|markdown|prose|wysiwyg`,
};

export type Role = keyof typeof STEMS;
export const ROLES = Object.keys(STEMS) as Role[];
export const bitOf = (role: Role): number => 1 << ROLES.indexOf(role);
export const bitsOf = (...roles: Role[]): number => roles.reduce((bits, role) => bits | bitOf(role), 0);

const PATTERNS = Object.values(STEMS).map((stems) => new RegExp(stems));
/** Blogs put a post's tags and categories among its classes, and those say nothing of its role. */
const SUBJECT = /(?<!\S)(?:tag|category|author|has|no|with)-\S+(?=.*\s)|(?<=\s)(?:tag|category)-\S+/g;

/** A site's pages share their names, and trying every pattern on one is slow. */
const rolesByNames = new LRUCache<string, number>({ max: 20_000 });

/** The roles that a `class` or an `id` suggests, as bits in the order of `ROLES`. */
export function rolesOf(names: string): number {
  const known = rolesByNames.get(names);
  if (known !== undefined) return known;
  const plain = names.replace(SUBJECT, '').toLowerCase();
  const roles = PATTERNS.reduce((bits, pattern, role) => (pattern.test(plain) ? bits | (1 << role) : bits), 0);
  rolesByNames.set(names, roles);
  return roles;
}
