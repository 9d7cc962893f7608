export type Language = 'en' | 'de' | 'zh' | 'ja';

/** Sentence patterns, and the phrases that fill their `{slots}`. Any phrase fits any slot of its name. */
export interface Grammar {
  title: string;
  /** The sentence that carries a page's marker. */
  marked: string;
  sentences: string[];
  /** What stands between two sentences. */
  space: string;
  slots: Record<string, string[]>;
}

const list = (text: string): string[] => text.split(/\s*[|\n]\s*/);

const en: Grammar = {
  title: 'How the {who} {did} the {kind} {what}',
  marked: 'The archive keeps this report under {marker}.',
  space: ' ',
  sentences: list(`{when}, the {who} {did} the {kind} {what} {where}, because {why}.
    The {who} {did} {number} {kind} {what} {how}, and {why}.
    Since {why}, a {who} from {town} {did} the {what} {where}.
    It was the {who} of {town} who {did} all of the {kind} {what} {when}.
    According to one {who}, {why} after they {did} those {what} {how}.
    {when}, our {who} travelled to {town} and {did} some {kind} {what} {how}.
    Few people {where} knew that a {who} had {did} their {what} {when}.
    Records from {town} show that {number} {what} were {did} {how}, although {why}.
    When {why}, the {kind} {what} {where} had to be {did} by another {who}.`),
  slots: {
    who: list(`surveyor|baker|librarian|harbour master|teacher|carpenter|beekeeper|ferry pilot|mayor|geologist|printer
      gardener|nurse|blacksmith|historian|shepherd|young architect|weaver|station manager|botanist|miller|potter
      retired judge|photographer|clockmaker|forester|chemist|translator|brewer|stonemason`),
    did: list(`measured|repaired|counted|painted|inspected|moved|cleaned|described|borrowed|replaced|sketched|sorted
      tested|collected|restored|labelled|compared|weighed|ordered|delivered|examined|covered|listed|polished|sold
      photographed|insured|rescued|returned|studied`),
    kind: list(`wooden|heavy|narrow|faded|spare|broken|valuable|dusty|modern|forgotten|painted|tiny|damp|sturdy|rusty
      foreign|plain|elegant|crooked|handmade|ancient|cheap|fragile|enormous|unusual|green|hollow|smooth|worn|bright`),
    what: list(`benches|lanterns|boats|ladders|maps|barrels|fences|engines|baskets|windows|pumps|bells|wagons|ledgers
      tiles|telescopes|gates|looms|signposts|stoves|anchors|shelves|bicycles|pipes|instruments|crates|mirrors|ropes
      statues|kettles`),
    where: list(`behind the school|near the bridge|along the canal|in the valley|beside the mill|at the market
      below the dam|on the island|outside the museum|around the harbour|under the viaduct|across the square
      inside the warehouse|past the orchard|by the lighthouse|within the park|up the hill|opposite the theatre`),
    when: list(`last spring|before dawn|in late October|during the festival|years later|that evening|after the storm
      one cold morning|over the winter|by midsummer|soon afterwards|at the weekend|early in March|within a month
      every autumn|shortly before noon|during the drought|the following week`),
    how: list(`with great care|by hand|without any help|in a hurry|for a small fee|one by one|with borrowed tools
      at some expense|in heavy rain|with two apprentices|by lamplight|despite the noise|for the council
      with little warning|in good spirits|against all advice|from memory|without complaint`),
    why: list(`the river was rising|money had run short|visitors kept asking|the road was closed|nobody else would
      prices had doubled|the harvest came early|an inspector was due|the roof still leaked|neighbours had objected
      the rules had changed|timber was scarce|the frost had lifted|demand kept growing|the lease was ending
      trains ran late|the wind had dropped|volunteers were plentiful`),
    town: list(`Alderwick|Brayford|Coldmere|Dunhollow|Eastmarsh|Fernley|Gorsedale|Highcombe|Ivybrook|Kestrel Bay
      Larkfield|Mossgate|Netherby|Oakhaven|Pennyford|Redcliff`),
  },
};

const de: Grammar = {
  title: 'Wie der {who} die {kind} {what} {did} hat',
  marked: 'Das Archiv führt diesen Bericht unter {marker}.',
  space: ' ',
  sentences: list(`{when} hat der {who} die {kind} {what} {where} {did}, weil {why}.
    Ein {who} aus {town} hat {how} alle {kind} {what} {did}.
    Da {why}, wurden {where} {number} {what} {how} {did}.
    In {town} erzählt man, dass unser {who} {when} seine {what} {did} hat.
    Obwohl {why}, hat kein {who} diese {kind} {what} {where} {did}.
    {where} sind {when} auch die {what} aus {town} {did} worden.
    Als {why}, hatte der {who} schon {number} {what} {how} {did}.
    Für {town} wurden die {kind} {what} {when} noch einmal {did}, und zwar {how}.`),
  slots: {
    who: list(`Bäcker|Lehrer|Förster|Schmied|Gärtner|Uhrmacher|Bürgermeister|Müller|Fährmann|Tischler|Imker|Drucker
      Apotheker|Schäfer|Maler|Händler|Töpfer|Pfarrer|Winzer|Archivar|Ingenieur|Fischer|Maurer|Wirt`),
    did: list(`vermessen|repariert|gezählt|gestrichen|geprüft|gereinigt|beschrieben|ersetzt|gezeichnet|sortiert
      gesammelt|verglichen|gewogen|bestellt|geliefert|untersucht|verkauft|versichert|gerettet|abgeholt|verpackt|erneuert`),
    kind: list(`alten|schweren|schmalen|kaputten|wertvollen|staubigen|modernen|vergessenen|winzigen|feuchten|rostigen
      schlichten|schiefen|billigen|riesigen|grünen|glatten|hellen|seltenen|geliehenen|hölzernen|übrigen`),
    what: list(`Bänke|Laternen|Boote|Leitern|Karten|Fässer|Zäune|Motoren|Körbe|Fenster|Pumpen|Glocken|Wagen|Bücher
      Ziegel|Tore|Öfen|Regale|Fahrräder|Rohre|Kisten|Spiegel|Seile|Kessel`),
    where: list(`hinter der Schule|an der Brücke|am Kanal|im Tal|neben der Mühle|auf dem Markt|vor dem Museum|im Hafen
      auf der Insel|beim Bahnhof|im Lagerhaus|am Waldrand|unter dem Turm|in der Altstadt|am Ufer|im Schlosspark`),
    when: list(`im Frühjahr|vor Sonnenaufgang|Ende Oktober|während des Festes|Jahre später|am Abend|nach dem Sturm
      im Winter|kurz darauf|am Wochenende|Anfang März|jeden Herbst|gegen Mittag|letzte Woche|gestern|damals`),
    how: list(`mit großer Sorgfalt|von Hand|ohne Hilfe|in aller Eile|für wenig Geld|nach und nach|bei Regen|gründlich
      mit zwei Lehrlingen|trotz des Lärms|für die Gemeinde|ohne Murren|heimlich|auf eigene Kosten|geduldig|zügig`),
    why: list(`der Fluss stieg|das Geld knapp war|viele Gäste kamen|die Straße gesperrt war|die Preise stiegen
      die Ernte früh begann|das Dach undicht war|sich Nachbarn beschwerten|neue Regeln galten|das Holz fehlte
      der Frost nachließ|die Nachfrage wuchs|die Pacht endete|kein Zug fuhr|der Wind drehte|genug Helfer kamen`),
    town: list('Erlenbrück|Falkenried|Grünwalde|Hasselfurt|Kaltenau|Lindenrode|Moosheim|Nebelbach|Rabenfeld|Steinwede'),
  },
};

const zh: Grammar = {
  title: '{town}的{who}{did}了{kind}{what}',
  marked: '这篇报道在档案里的编号是{marker}。',
  space: '',
  sentences: list(`{when}，{who}在{where}{did}了{kind}{what}，因为{why}。
    一位来自{town}的{who}{how}{did}了{number}件{what}。
    由于{why}，{where}那些{kind}{what}都由{who}重新{did}过。
    据{town}的{who}说，他们{when}已经{how}把{what}{did}完了。
    虽然{why}，{who}还是赶到{where}，{how}{did}这批{what}。
    很少有人知道，{when}有个{who}曾在{town}{did}过{kind}{what}。
    记录显示，{where}共有{number}件{kind}{what}需要{did}，而且{why}。
    {when}{why}，于是我们请{who}{how}{did}{town}的{what}。`),
  slots: {
    who: list(`木匠|教师|图书管理员|船长|园丁|铁匠|养蜂人|工程师|医生|摄影师|钟表匠|护林员|厨师|邮递员|画家|裁缝|商人
      站长|学徒|建筑师|会计|司机|记者|农民`),
    did: list(
      '测量|修理|清点|粉刷|检查|搬运|清洗|登记|更换|整理|测试|收集|修复|比较|订购|运送|研究|包装|出售|保养|挑选|加固',
    ),
    kind: list(`陈旧的|沉重的|狭长的|褪色的|备用的|损坏的|珍贵的|新式的|小巧的|潮湿的|结实的|生锈的|朴素的|精致的|便宜的
      巨大的|少见的|光滑的|借来的|手工做的`),
    what: list(
      '长椅|灯笼|木船|梯子|地图|水桶|栏杆|机器|竹篮|窗户|水泵|铜钟|马车|账本|瓦片|仪器|路牌|炉子|书架|自行车|管道|箱子|镜子|陶器',
    ),
    where: list(
      '学校后面|石桥附近|运河两岸|山谷里|磨坊旁边|集市上|博物馆门口|码头一带|小岛上|车站对面|仓库里|果园东侧|灯塔下|公园深处|广场中央|老街尽头',
    ),
    when: list(
      '去年春天|天亮以前|十月下旬|节日期间|多年以后|那天傍晚|暴雨过后|整个冬天|不久之后|上个周末|三月初|每年秋天|临近中午|最近几周|开学那天|年底',
    ),
    how: list(
      '仔细地|亲手|独自|匆忙地|免费|逐一|冒着大雨|带着徒弟|连夜|耐心地|按照图纸|凭着经验|悄悄地|自费|认真地|分批',
    ),
    why: list(`河水不断上涨|经费十分紧张|游客越来越多|公路暂时封闭|价格涨了一倍|收成比往年早|屋顶还在漏水|邻居提出意见
      规定有了变化|木材供应不足|天气逐渐转暖|需求持续增长|租约即将到期|火车经常晚点|风终于停了|志愿者很多`),
    town: list('青石镇|白鹭湾|松林村|望江县|杏花岭|长柳乡|云溪镇|北沙港|桐木坪|金竹园'),
  },
};

const ja: Grammar = {
  title: '{town}の{who}が{kind}{what}を{did}した話',
  marked: 'この記事の整理番号は{marker}です。',
  space: '',
  sentences: list(`{when}、{why}ので、{who}は{where}で{kind}{what}を{did}しました。
    {town}から来た{who}が、{number}個の{what}を{how}{did}したそうです。
    {why}ため、{where}にある{kind}{what}は{who}によって{did}されています。
    {town}の{who}によると、{when}には{what}を{how}{did}していたといいます。
    {why}のに、{who}は{where}へ出かけて{what}を{how}{did}しました。
    {when}にある{who}が{town}で{kind}{what}を{did}したことは、あまり知られていません。
    記録では、{where}の{kind}{what}のうち{number}個が{how}{did}されました。
    {when}は{why}から、{who}に頼んで{town}の{what}を{did}してもらいました。`),
  slots: {
    who: list(
      '大工|先生|司書|船長|庭師|鍛冶屋|養蜂家|技師|医者|写真家|時計職人|料理人|郵便屋さん|画家|商人|駅長|見習い|建築家|運転手|記者|農家|町長',
    ),
    did: list(
      '測定|修理|点検|塗装|運搬|掃除|登録|交換|整理|試験|収集|修復|比較|注文|配達|研究|包装|販売|保管|補強|撮影|調査',
    ),
    kind: list(
      '古い|重たい|細長い|色あせた|予備の|壊れた|貴重な|新しい|小さな|湿った|丈夫な|さびた|素朴な|美しい|安い|大きな|珍しい|なめらかな|借りた|手作りの',
    ),
    what: list(
      'ベンチ|ちょうちん|小舟|はしご|地図|たる|手すり|機械|かご|窓|ポンプ|鐘|荷車|帳簿|かわら|望遠鏡|看板|ストーブ|本棚|自転車|木箱|鏡|やかん|食器',
    ),
    where: list(
      '学校の裏|橋のたもと|運河沿い|谷の奥|水車のそば|朝の市場|博物館の前|港の近く|島の北側|駅の向かい|倉庫の中|果樹園の隣|灯台の下|公園の隅|広場|商店街',
    ),
    when: list(
      '去年の春|夜明け前|十月の末|祭りの間|数年後|その日の夕方|嵐のあと|冬の初め|先週末|三月上旬|毎年秋|お昼ごろ|夏休み|年の暮れ|梅雨明け|翌朝',
    ),
    how: list(
      'ていねいに|手作業で|ひとりで|急いで|無料で|ひとつずつ|雨の中で|弟子と一緒に|夜通し|根気よく|図面どおりに|こっそり|自費で|念入りに|少しずつ|楽しそうに',
    ),
    why: list(`川の水が増えた|予算が足りなかった|観光客が多かった|道路が通れなかった|値段が上がった|収穫が早まった|雨漏りが続いた
      苦情が届いた|規則が変わった|木材が不足した|暖かくなった|注文が増えた|期限が迫っていた|列車が遅れた|風がやんだ|人手が集まった`),
    town: list('青葉町|白鷺浜|松風村|月見台|杉の沢|柳ヶ原|雲井町|北砂港|桐山|竹の里'),
  },
};

export const GRAMMARS: Record<Language, Grammar> = { en, de, zh, ja };
