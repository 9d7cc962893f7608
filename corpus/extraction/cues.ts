// Stock phrases of boilerplate, in many languages. The model sees only that a block has one, and how early, so what it learns from
// "Read also" holds for languages that it has few pages of, or none.
import { HashIndex } from '../formats/html/hash.ts';
import { wordsOf } from './words.ts';

const PHRASES = {
  elsewhere: `read more, read also, also read, read next, see also, related, more from, more on, more stories, most read,
    you may also, you might also, recommended, don't miss, popular posts, recent posts, latest news, trending, click here,
    continue reading, previous post, next post, previous article, next article, back to top, watch video, up next,
    lesen sie, lies auch, auch interessant, mehr zum thema, zum thema, weiterlesen, ähnliche, weitere artikel, mehr dazu,
    auch interessieren, meistgelesen, lire aussi, à lire, voir aussi, lire la suite, même sujet, lea también, lee también,
    leer más, lea más, te puede interesar, relacionados, relacionadas, ver también, leia também, leia mais, veja também, saiba mais,
    leggi anche, potrebbe interessarti, correlati, lees ook, lees meer, czytaj też, czytaj także, zobacz też, zobacz także,
    czytaj więcej, les også, læs også, läs också, läs mer, lue myös, čtěte také, baca juga, ilgili haberler, xem thêm,
    читайте также, читайте також, по теме, смотрите также, διαβάστε επίσης, اقرأ أيضا, اقرأ أيضاً, ये भी पढ़ें, यह भी पढ़ें,
    相关阅读, 相关新闻, 相关文章, 相关推荐, 相关链接, 推荐阅读, 延伸阅读, 热门推荐, 猜你喜欢, 上一篇, 下一篇, 上一页, 下一页, 查看更多, 阅读原文,
    阅读全文, 点击进入, 点击查看, 返回首页, 返回顶部, 往期, 相關新聞, 相關文章, 延伸閱讀, 関連記事, 関連リンク, あわせて読みたい, おすすめ,
    前の記事, 次の記事, 続きを読む, もっと見る, 관련기사, 관련 기사`,
  paging: `previous, prev, next, older posts, newer posts, zurück, weiter, vorheriger, nächster, précédent, suivant, anterior,
    siguiente, próximo, precedente, successivo, vorige, volgende, poprzedni, następny, назад, далее, предыдущая, следующая,
    上一篇, 下一篇, 上一页, 下一页, 上一頁, 下一頁, 前へ, 次へ, 前の記事, 次の記事, 이전, 다음`,
  appeal: `share this, share on, follow us, follow him, follow her, subscribe, sign up, sign in, log in, newsletter, donate,
    support us, our app, your inbox, join our, like this, contact us, teilen, folgen sie, abonnieren, anmelden, unterstützen sie,
    registrieren, drucken, partager, abonnez, abonnés, suivez, inscrivez, compartir, suscríbete, síguenos, compartilhe, assine,
    condividi, iscriviti, abbonati, udostępnij, поделиться, подписывайтесь, подпишитесь, підписуйтесь,
    分享到, 分享至, 扫一扫, 扫码, 二维码, 关注我们, 欢迎关注, 公众号, 下载客户端, 打印, 关闭窗口, 点赞, 收藏, 登录, 訂閱,
    シェア, 会員登録, 有料会員, ログイン, フォロー, 구독, 공유, 제보`,
  comments: `comments, leave a comment, leave a reply, post a comment, your email address, responses to, thoughts on, says,
    kommentar, kommentare, antworten, commentaire, commentaires, comentario, comentarios, comentários, commenti, reacties,
    komentarze, kommentarer, yorumlar, комментарии, комментарий, 评论, 跟帖, 留言, 評論, コメント, 댓글`,
  legal: `©, copyright, rights reserved, privacy policy, cookies, terms of, disclaimer, affiliate, commission, advertisement,
    sponsored, javascript, your browser, views expressed, anzeige, werbung, datenschutz, datenschutzerklärung, impressum,
    rechte vorbehalten, externe inhalte, externen inhalt, einverstanden, publicité, droits réservés, publicidad,
    derechos reservados, publicidade, pubblicità, riproduzione riservata, advertentie, reklama, annonse, реклама, права защищены,
    版权, 版權, 免责, 声明, 转载, 轉載, 未经授权, 未经许可, 不代表, 仅供参考, 仅代表, 侵权, 风险提示, 广告, 廣告, 本平台, 本网, 本站,
    無断, 広告, 무단, 저작권`,
  credit: `photo, image, credit, getty, reuters, shutterstock, picture alliance, imago, dpa, afp, screenshot, illustration,
    courtesy, foto, bild, quelle, crédit, imagen, fot, фото, 图片来源, 资料图, 图为, 供图, 摄, 图源, 攝, 写真, 撮影, 사진`,
  byline: `posted by, posted on, posted in, written by, published, updated, min read, filed under, tags, tagged, about the author,
    reporting by, editing by, contributed to, veröffentlicht, aktualisiert, uhr, schlagwörter, lesezeit, autor, publié,
    mis à jour, publicado, actualizado, pubblicato, автор, теги, источник,
    责任编辑, 责编, 编辑, 来源, 作者, 原标题, 发布时间, 校对, 审核, 监制, 字号, 标签, 关键词, 責任編輯, 編輯, 來源, 配信, 更新, 입력`,
};

export const Cue = Object.fromEntries(Object.keys(PHRASES).map((kind, place) => [kind, 1 << place])) as Record<
  keyof typeof PHRASES,
  number
>;

/** Hashing ignores case only in ASCII. */
const spellingsOf = (phrase: string) =>
  new Set([phrase, phrase.toUpperCase(), phrase.charAt(0).toUpperCase() + phrase.slice(1)]);

interface Phrase {
  words: number[];
  kind: number;
}

const BY_FIRST_WORD = new Map<number, Phrase[]>();
Object.values(PHRASES).forEach((phrases, place) => {
  for (const phrase of phrases.split(/,\s+/)) {
    for (const words of [...spellingsOf(phrase)].map((spelling) => wordsOf(spelling))) {
      const [first = 0] = words;
      BY_FIRST_WORD.set(first, [...(BY_FIRST_WORD.get(first) ?? []), { words, kind: 1 << place }]);
    }
  }
});

const FIRST_WORDS = new HashIndex([...BY_FIRST_WORD.keys()]);
const PHRASES_BY_PLACE = [...BY_FIRST_WORD.values()];

/** The kinds of the stock phrases that begin at a place among some words, as bits of `Cue`. */
export function cuesAt(words: number[], start: number): number {
  const place = start < words.length ? FIRST_WORDS.placeOf(words[start] ?? 0) : -1;
  return place < 0 ? 0 : kindsAmong(PHRASES_BY_PLACE[place] ?? [], words, start);
}

function kindsAmong(phrases: Phrase[], words: number[], start: number): number {
  let kinds = 0;
  for (const phrase of phrases) {
    const fits = start + phrase.words.length <= words.length;
    if (fits && phrase.words.every((word, at) => word === words[start + at])) kinds |= phrase.kind;
  }
  return kinds;
}

const LABEL = /^[^\p{L}]*\p{L}+( \p{L}+)?\s*([:：]|[^\p{L}]*$)/u;

/** Tells "Next" or "Photo: Ada Stone" from a sentence that opens with such a word. */
export const opensWithLabel = (text: string): boolean => LABEL.test(text);
