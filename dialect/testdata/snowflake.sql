WITH rowdiff_source_stored AS (
SELECT
  stored."id" AS c0_id,
  COLLATE(stored."region", '') AS c1_region,
  COLLATE(stored."status", '') AS c2_status,
  COLLATE(stored."price", '') AS c3_price,
  stored."account" AS c4_account,
  COLLATE(stored."placed", '') AS c5_placed,
  stored."total" AS c6_total,
  COLLATE(stored."name", '') AS c7_name,
  stored."Odd ""name""" AS c8_odd_name,
  TO_JSON(stored."details") AS c9_details
FROM legacy.orders AS stored
),
rowdiff_source_1 AS (
SELECT
  *,
  TRIM(c1_region, ' \u0009\u000A\u000D\u000B\u000C\u0085\u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u2028\u2029\u202F\u205F\u3000') AS c1_region_1,
  CASE WHEN c2_status IN ('N/A') THEN NULL ELSE c2_status END AS c2_status_1,
  REGEXP_REPLACE(c3_price, '[$,]', '', 1, 0, 'cs') AS c3_price_1,
  CAST(c4_account AS VARCHAR) AS c4_account_1,
  NULLIF(REGEXP_SUBSTR(c5_placed, '^ *([0-9]{1,2})', 1, 1, 'ce', 1), '') AS c5_placed_1_1,
  REGEXP_REPLACE(c5_placed, '^ *([0-9]{1,2})', '', 1, 0, 'cs') AS c5_placed_1_2
FROM rowdiff_source_stored
),
rowdiff_source_2 AS (
SELECT
  *,
  CASE WHEN c1_region_1 IS NULL OR OCTET_LENGTH(c1_region_1) = LENGTH(c1_region_1) OR REGEXP_LIKE(c1_region_1, '^([\u0009-\u000D -¿ß-ÿ\u0590-႟‐-℥、-鿿가-힣À-įı-ȳΆ-ΡΤ-ώЀ-ҿḀ-ẕẠ-ỹ]*)$') THEN LOWER(c1_region_1)
    ELSE TRANSLATE(REGEXP_REPLACE(REGEXP_REPLACE(REPLACE(REPLACE(TRANSLATE(c1_region_1,
      'ABCDEFGHIJKLMNOPQRSTUVWXYZÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞĀĂĄĆĈĊČĎĐĒĔĖĘĚĜĞĠĢĤĦĨĪĬĮĲĴĶĹĻĽĿŁŃŅŇŊŌŎŐŒŔŖŘŚŜŞŠŢŤŦŨŪŬŮŰŲŴŶŸŹŻŽƁƂƄƆƇƉƊƋƎƏƐƑƓƔƖƗƘƜƝƟƠƢƤƦƧƩƬƮƯƱƲƳƵƷƸƼǄǅǇǈǊǋǍǏǑǓǕǗǙǛǞǠǢǤǦǨǪǬǮǱǲǴǶǷǸǺǼǾȀȂȄȆȈȊȌȎȐȒȔȖȘȚȜȞȠȢȤȦȨȪȬȮȰȲȺȻȽȾɁɃɄɅɆɈɊɌɎͰͲͶͿΆΈΉΊΌΎΏΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΤΥΦΧΨΩΪΫϏϘϚϜϞϠϢϤϦϨϪϬϮϴϷϹϺϽϾϿЀЁЂЃЄЅІЇЈЉЊЋЌЍЎЏАБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯѠѢѤѦѨѪѬѮѰѲѴѶѸѺѼѾҀҊҌҎҐҒҔҖҘҚҜҞҠҢҤҦҨҪҬҮҰҲҴҶҸҺҼҾӀӁӃӅӇӉӋӍӐӒӔӖӘӚӜӞӠӢӤӦӨӪӬӮӰӲӴӶӸӺӼӾԀԂԄԆԈԊԌԎԐԒԔԖԘԚԜԞԠԢԤԦԨԪԬԮԱԲԳԴԵԶԷԸԹԺԻԼԽԾԿՀՁՂՃՄՅՆՇՈՉՊՋՌՍՎՏՐՑՒՓՔՕՖႠႡႢႣႤႥႦႧႨႩႪႫႬႭႮႯႰႱႲႳႴႵႶႷႸႹႺႻႼႽႾႿჀჁჂჃჄჅჇჍᎠᎡᎢᎣᎤᎥᎦᎧᎨᎩᎪᎫᎬᎭᎮᎯᎰᎱᎲᎳᎴᎵᎶᎷᎸᎹᎺᎻᎼᎽᎾᎿᏀᏁᏂᏃᏄᏅᏆᏇᏈᏉᏊᏋᏌᏍᏎᏏᏐᏑᏒᏓᏔᏕᏖᏗᏘᏙᏚᏛᏜᏝᏞᏟᏠᏡᏢᏣᏤᏥᏦᏧᏨᏩᏪᏫᏬᏭᏮᏯᏰᏱᏲᏳᏴᏵᲐᲑᲒᲓᲔᲕᲖᲗᲘᲙᲚᲛᲜᲝᲞᲟᲠᲡᲢᲣᲤᲥᲦᲧᲨᲩᲪᲫᲬᲭᲮᲯᲰᲱᲲᲳᲴᲵᲶᲷᲸᲹᲺᲽᲾᲿḀḂḄḆḈḊḌḎḐḒḔḖḘḚḜḞḠḢḤḦḨḪḬḮḰḲḴḶḸḺḼḾṀṂṄṆṈṊṌṎṐṒṔṖṘṚṜṞṠṢṤṦṨṪṬṮṰṲṴṶṸṺṼṾẀẂẄẆẈẊẌẎẐẒẔẞẠẢẤẦẨẪẬẮẰẲẴẶẸẺẼẾỀỂỄỆỈỊỌỎỐỒỔỖỘỚỜỞỠỢỤỦỨỪỬỮỰỲỴỶỸỺỼỾἈἉἊἋἌἍἎἏἘἙἚἛἜἝἨἩἪἫἬἭἮἯἸἹἺἻἼἽἾἿὈὉὊὋὌὍὙὛὝὟὨὩὪὫὬὭὮὯᾈᾉᾊᾋᾌᾍᾎᾏᾘᾙᾚᾛᾜᾝᾞᾟᾨᾩᾪᾫᾬᾭᾮᾯᾸᾹᾺΆᾼῈΈῊΉῌῘῙῚΊῨῩῪΎῬῸΌῺΏῼΩKÅℲⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫⅬⅭⅮⅯↃⒶⒷⒸⒹⒺⒻⒼⒽⒾⒿⓀⓁⓂⓃⓄⓅⓆⓇⓈⓉⓊⓋⓌⓍⓎⓏⰀⰁⰂⰃⰄⰅⰆⰇⰈⰉⰊⰋⰌⰍⰎⰏⰐⰑⰒⰓⰔⰕⰖⰗⰘⰙⰚⰛⰜⰝⰞⰟⰠⰡⰢⰣⰤⰥⰦⰧⰨⰩⰪⰫⰬⰭⰮⰯⱠⱢⱣⱤⱧⱩⱫⱭⱮⱯⱰⱲⱵⱾⱿⲀⲂⲄⲆⲈⲊⲌⲎⲐⲒⲔⲖⲘⲚⲜⲞⲠⲢⲤⲦⲨⲪⲬⲮⲰⲲⲴⲶⲸⲺⲼⲾⳀⳂⳄⳆⳈⳊⳌⳎⳐⳒⳔⳖⳘⳚⳜⳞⳠⳢⳫⳭⳲꙀꙂꙄꙆꙈꙊꙌꙎꙐꙒꙔꙖꙘꙚꙜꙞꙠꙢꙤꙦꙨꙪꙬꚀꚂꚄꚆꚈꚊꚌꚎꚐꚒꚔꚖꚘꚚꜢꜤꜦꜨꜪꜬꜮꜲꜴꜶꜸꜺꜼꜾꝀꝂꝄꝆꝈꝊꝌꝎꝐꝒꝔꝖꝘꝚꝜꝞꝠꝢꝤꝦꝨꝪꝬꝮꝹꝻꝽꝾꞀꞂꞄꞆꞋꞍꞐꞒꞖꞘꞚꞜꞞꞠꞢꞤꞦꞨꞪꞫꞬꞭꞮꞰꞱꞲꞳꞴꞶꞸꞺꞼꞾꟀꟂꟄꟅꟆꟇꟉꟐꟖꟘꟵＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺ𐐀𐐁𐐂𐐃𐐄𐐅𐐆𐐇𐐈𐐉𐐊𐐋𐐌𐐍𐐎𐐏𐐐𐐑𐐒𐐓𐐔𐐕𐐖𐐗𐐘𐐙𐐚𐐛𐐜𐐝𐐞𐐟𐐠𐐡𐐢𐐣𐐤𐐥𐐦𐐧𐒰𐒱𐒲𐒳𐒴𐒵𐒶𐒷𐒸𐒹𐒺𐒻𐒼𐒽𐒾𐒿𐓀𐓁𐓂𐓃𐓄𐓅𐓆𐓇𐓈𐓉𐓊𐓋𐓌𐓍𐓎𐓏𐓐𐓑𐓒𐓓𐕰𐕱𐕲𐕳𐕴𐕵𐕶𐕷𐕸𐕹𐕺𐕼𐕽𐕾𐕿𐖀𐖁𐖂𐖃𐖄𐖅𐖆𐖇𐖈𐖉𐖊𐖌𐖍𐖎𐖏𐖐𐖑𐖒𐖔𐖕𐲀𐲁𐲂𐲃𐲄𐲅𐲆𐲇𐲈𐲉𐲊𐲋𐲌𐲍𐲎𐲏𐲐𐲑𐲒𐲓𐲔𐲕𐲖𐲗𐲘𐲙𐲚𐲛𐲜𐲝𐲞𐲟𐲠𐲡𐲢𐲣𐲤𐲥𐲦𐲧𐲨𐲩𐲪𐲫𐲬𐲭𐲮𐲯𐲰𐲱𐲲𑢠𑢡𑢢𑢣𑢤𑢥𑢦𑢧𑢨𑢩𑢪𑢫𑢬𑢭𑢮𑢯𑢰𑢱𑢲𑢳𑢴𑢵𑢶𑢷𑢸𑢹𑢺𑢻𑢼𑢽𑢾𑢿𖹀𖹁𖹂𖹃𖹄𖹅𖹆𖹇𖹈𖹉𖹊𖹋𖹌𖹍𖹎𖹏𖹐𖹑𖹒𖹓𖹔𖹕𖹖𖹗𖹘𖹙𖹚𖹛𖹜𖹝𖹞𖹟𞤀𞤁𞤂𞤃𞤄𞤅𞤆𞤇𞤈𞤉𞤊𞤋𞤌𞤍𞤎𞤏𞤐𞤑𞤒𞤓𞤔𞤕𞤖𞤗𞤘𞤙𞤚𞤛𞤜𞤝𞤞𞤟𞤠𞤡',
      'abcdefghijklmnopqrstuvwxyzàáâãäåæçèéêëìíîïðñòóôõöøùúûüýþāăąćĉċčďđēĕėęěĝğġģĥħĩīĭįĳĵķĺļľŀłńņňŋōŏőœŕŗřśŝşšţťŧũūŭůűųŵŷÿźżžɓƃƅɔƈɖɗƌǝəɛƒɠɣɩɨƙɯɲɵơƣƥʀƨʃƭʈưʊʋƴƶʒƹƽǆǆǉǉǌǌǎǐǒǔǖǘǚǜǟǡǣǥǧǩǫǭǯǳǳǵƕƿǹǻǽǿȁȃȅȇȉȋȍȏȑȓȕȗșțȝȟƞȣȥȧȩȫȭȯȱȳⱥȼƚⱦɂƀʉʌɇɉɋɍɏͱͳͷϳάέήίόύώαβγδεζηθικλμνξοπρτυφχψωϊϋϗϙϛϝϟϡϣϥϧϩϫϭϯθϸϲϻͻͼͽѐёђѓєѕіїјљњћќѝўџабвгдежзийклмнопрстуфхцчшщъыьэюяѡѣѥѧѩѫѭѯѱѳѵѷѹѻѽѿҁҋҍҏґғҕҗҙқҝҟҡңҥҧҩҫҭүұҳҵҷҹһҽҿӏӂӄӆӈӊӌӎӑӓӕӗәӛӝӟӡӣӥӧөӫӭӯӱӳӵӷӹӻӽӿԁԃԅԇԉԋԍԏԑԓԕԗԙԛԝԟԡԣԥԧԩԫԭԯաբգդեզէըթժիլխծկհձղճմյնշոչպջռսվտրցւփքօֆⴀⴁⴂⴃⴄⴅⴆⴇⴈⴉⴊⴋⴌⴍⴎⴏⴐⴑⴒⴓⴔⴕⴖⴗⴘⴙⴚⴛⴜⴝⴞⴟⴠⴡⴢⴣⴤⴥⴧⴭꭰꭱꭲꭳꭴꭵꭶꭷꭸꭹꭺꭻꭼꭽꭾꭿꮀꮁꮂꮃꮄꮅꮆꮇꮈꮉꮊꮋꮌꮍꮎꮏꮐꮑꮒꮓꮔꮕꮖꮗꮘꮙꮚꮛꮜꮝꮞꮟꮠꮡꮢꮣꮤꮥꮦꮧꮨꮩꮪꮫꮬꮭꮮꮯꮰꮱꮲꮳꮴꮵꮶꮷꮸꮹꮺꮻꮼꮽꮾꮿᏸᏹᏺᏻᏼᏽაბგდევზთიკლმნოპჟრსტუფქღყშჩცძწჭხჯჰჱჲჳჴჵჶჷჸჹჺჽჾჿḁḃḅḇḉḋḍḏḑḓḕḗḙḛḝḟḡḣḥḧḩḫḭḯḱḳḵḷḹḻḽḿṁṃṅṇṉṋṍṏṑṓṕṗṙṛṝṟṡṣṥṧṩṫṭṯṱṳṵṷṹṻṽṿẁẃẅẇẉẋẍẏẑẓẕßạảấầẩẫậắằẳẵặẹẻẽếềểễệỉịọỏốồổỗộớờởỡợụủứừửữựỳỵỷỹỻỽỿἀἁἂἃἄἅἆἇἐἑἒἓἔἕἠἡἢἣἤἥἦἧἰἱἲἳἴἵἶἷὀὁὂὃὄὅὑὓὕὗὠὡὢὣὤὥὦὧᾀᾁᾂᾃᾄᾅᾆᾇᾐᾑᾒᾓᾔᾕᾖᾗᾠᾡᾢᾣᾤᾥᾦᾧᾰᾱὰάᾳὲέὴήῃῐῑὶίῠῡὺύῥὸόὼώῳωkåⅎⅰⅱⅲⅳⅴⅵⅶⅷⅸⅹⅺⅻⅼⅽⅾⅿↄⓐⓑⓒⓓⓔⓕⓖⓗⓘⓙⓚⓛⓜⓝⓞⓟⓠⓡⓢⓣⓤⓥⓦⓧⓨⓩⰰⰱⰲⰳⰴⰵⰶⰷⰸⰹⰺⰻⰼⰽⰾⰿⱀⱁⱂⱃⱄⱅⱆⱇⱈⱉⱊⱋⱌⱍⱎⱏⱐⱑⱒⱓⱔⱕⱖⱗⱘⱙⱚⱛⱜⱝⱞⱟⱡɫᵽɽⱨⱪⱬɑɱɐɒⱳⱶȿɀⲁⲃⲅⲇⲉⲋⲍⲏⲑⲓⲕⲗⲙⲛⲝⲟⲡⲣⲥⲧⲩⲫⲭⲯⲱⲳⲵⲷⲹⲻⲽⲿⳁⳃⳅⳇⳉⳋⳍⳏⳑⳓⳕⳗⳙⳛⳝⳟⳡⳣⳬⳮⳳꙁꙃꙅꙇꙉꙋꙍꙏꙑꙓꙕꙗꙙꙛꙝꙟꙡꙣꙥꙧꙩꙫꙭꚁꚃꚅꚇꚉꚋꚍꚏꚑꚓꚕꚗꚙꚛꜣꜥꜧꜩꜫꜭꜯꜳꜵꜷꜹꜻꜽꜿꝁꝃꝅꝇꝉꝋꝍꝏꝑꝓꝕꝗꝙꝛꝝꝟꝡꝣꝥꝧꝩꝫꝭꝯꝺꝼᵹꝿꞁꞃꞅꞇꞌɥꞑꞓꞗꞙꞛꞝꞟꞡꞣꞥꞧꞩɦɜɡɬɪʞʇʝꭓꞵꞷꞹꞻꞽꞿꟁꟃꞔʂᶎꟈꟊꟑꟗꟙꟶａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ𐐨𐐩𐐪𐐫𐐬𐐭𐐮𐐯𐐰𐐱𐐲𐐳𐐴𐐵𐐶𐐷𐐸𐐹𐐺𐐻𐐼𐐽𐐾𐐿𐑀𐑁𐑂𐑃𐑄𐑅𐑆𐑇𐑈𐑉𐑊𐑋𐑌𐑍𐑎𐑏𐓘𐓙𐓚𐓛𐓜𐓝𐓞𐓟𐓠𐓡𐓢𐓣𐓤𐓥𐓦𐓧𐓨𐓩𐓪𐓫𐓬𐓭𐓮𐓯𐓰𐓱𐓲𐓳𐓴𐓵𐓶𐓷𐓸𐓹𐓺𐓻𐖗𐖘𐖙𐖚𐖛𐖜𐖝𐖞𐖟𐖠𐖡𐖣𐖤𐖥𐖦𐖧𐖨𐖩𐖪𐖫𐖬𐖭𐖮𐖯𐖰𐖱𐖳𐖴𐖵𐖶𐖷𐖸𐖹𐖻𐖼𐳀𐳁𐳂𐳃𐳄𐳅𐳆𐳇𐳈𐳉𐳊𐳋𐳌𐳍𐳎𐳏𐳐𐳑𐳒𐳓𐳔𐳕𐳖𐳗𐳘𐳙𐳚𐳛𐳜𐳝𐳞𐳟𐳠𐳡𐳢𐳣𐳤𐳥𐳦𐳧𐳨𐳩𐳪𐳫𐳬𐳭𐳮𐳯𐳰𐳱𐳲𑣀𑣁𑣂𑣃𑣄𑣅𑣆𑣇𑣈𑣉𑣊𑣋𑣌𑣍𑣎𑣏𑣐𑣑𑣒𑣓𑣔𑣕𑣖𑣗𑣘𑣙𑣚𑣛𑣜𑣝𑣞𑣟𖹠𖹡𖹢𖹣𖹤𖹥𖹦𖹧𖹨𖹩𖹪𖹫𖹬𖹭𖹮𖹯𖹰𖹱𖹲𖹳𖹴𖹵𖹶𖹷𖹸𖹹𖹺𖹻𖹼𖹽𖹾𖹿𞤢𞤣𞤤𞤥𞤦𞤧𞤨𞤩𞤪𞤫𞤬𞤭𞤮𞤯𞤰𞤱𞤲𞤳𞤴𞤵𞤶𞤷𞤸𞤹𞤺𞤻𞤼𞤽𞤾𞤿𞥀𞥁𞥂𞥃'),
      'İ', 'i̇'), 'Σ', 'ABC')
      , 'BC([''.:`¨\u00AD¯´·¸ʰ-ͯʹ͵ͺ΄΅·҃-҉ՙ՟֑-ׇֽֿׁׂׅׄ״\u0600-\u0605ؐ-ؚ\u061Cـً-ٰٟۖ-\u06DD۟-۪ۨ-ۭ\u070Fܑܰ-݊ަ-ް߫-ߵߺ߽ࠖ-࡙࠭-࡛࢈\u0890\u0891࢘-࢟ࣉ-ंऺ़ु-ै्॑-ॗॢॣॱঁ়ু-ৄ্ৢৣ৾ਁਂ਼ੁੂੇੈੋ-੍ੑੰੱੵઁં઼ુ-ૅેૈ્ૢૣૺ-૿ଁ଼ିୁ-ୄ୍୕ୖୢୣஂீ்ఀఄ఼ా-ీె-ైొ-్ౕౖౢౣಁ಼ಿೆೌ್ೢೣഀഁ഻഼ു-ൄ്ൢൣඁ්ි-ුූัิ-ฺๆ-๎ັິ-ຼໆ່-໎ཱ༹༘༙༵༷-ཾྀ-྄྆྇ྍ-ྗྙ-ྼ࿆ိ-ူဲ-့္်ွှၘၙၞ-ၠၱ-ၴႂႅႆႍႝჼ፝-፟ᜒ-᜔ᜲᜳᝒᝓᝲᝳ឴឵ិ-ួំ៉-៓ៗ៝᠋-᠏ᡃᢅᢆᢩᤠ-ᤢᤧᤨᤲ᤹-᤻ᨘᨗᨛᩖᩘ-ᩞ᩠ᩢᩥ-ᩬᩳ-᩿᩼ᪧ᪰-ᫎᬀ-ᬃ᬴ᬶ-ᬺᬼᭂ᭫-᭳ᮀᮁᮢ-ᮥᮨᮩ᮫-ᮭ᯦ᯨᯩᯭᯯ-ᯱᰬ-ᰳᰶ᰷ᱸ-ᱽ᳐-᳔᳒-᳢᳠-᳨᳭᳴᳸᳹ᴬ-ᵪᵸᶛ-᷿᾽᾿-῁῍-῏῝-῟῭-`´῾\u200B-\u200F‘’․‧\u202A-\u202E\u2060-\u2064\u2066-\u206Fⁱⁿₐ-ₜ⃐-⃰ⱼⱽ⳯-⳱ⵯ⵿ⷠ-ⷿⸯ々〪-〭〱-〵〻゙-ゞー-ヾꀕꓸ-ꓽꘌ꙯-꙲ꙴ-꙽ꙿꚜ-ꚟ꛰꛱꜀-꜡ꝰꞈ-꞊ꟲ-ꟴꟸꟹꠂ꠆ꠋꠥꠦ꠬꣄ꣅ꣠-꣱ꣿꤦ-꤭ꥇ-ꥑꦀ-ꦂ꦳ꦶ-ꦹꦼꦽꧏꧥꧦꨩ-ꨮꨱꨲꨵꨶꩃꩌꩰꩼꪰꪲ-ꪴꪷꪸꪾ꪿꫁ꫝꫬꫭꫳꫴ꫶꭛-ꭟꭩ-꭫ꯥꯨ꯭ﬞ﮲-﯂︀-️︓︠-︯﹒﹕\uFEFF＇．：＾｀ｰﾞﾟ￣\uFFF9-\uFFFB𐇽𐋠𐍶-𐍺𐞀-𐞅𐞇-𐞰𐞲-𐞺𐨁-𐨃𐨅𐨆𐨌-𐨏𐨸-𐨿𐨺𐫦𐫥𐴤-𐻽𐴧𐺫𐺬-𐻿𐽆-𐽐𐾂-𐾅𑀁𑀸-𑁆𑁰𑁳𑁴𑁿-𑂁𑂳-𑂶𑂺𑂹𑂽𑃂𑃍𑄀-𑄂𑄧-𑄫𑄭-𑅳𑄴𑆀𑆁𑆶-𑆾𑇉-𑇌𑇏𑈯-𑈱𑈴𑈶𑈷𑈾𑉁𑋟𑋣-𑋪𑌀𑌁𑌻𑌼𑍀𑍦-𑍬𑍰-𑍴𑐸-𑐿𑑂-𑑄𑑆𑑞𑒳-𑒸𑒺𑒿𑓀𑓃𑓂𑖲-𑖵𑖼𑖽𑗀𑖿𑗜𑗝𑘳-𑘺𑘽𑘿𑙀𑚫𑚭𑚰-𑚵𑚷𑜝-𑜟𑜢-𑜥𑜧-𑜫𑠯-𑠷𑠺𑠹𑤻𑤼𑥃𑤾𑧔-𑧗𑧚𑧛𑧠𑨁-𑨊𑨳-𑨸𑨻-𑨾𑩇𑩑-𑩖𑩙-𑩛𑪊-𑪖𑪘𑪙𑰰-𑰶𑰸-𑰽𑰿𑲒-𑲧𑲪-𑲰𑲲𑲳𑲵𑲶𑴱-𑴶𑴺𑴼𑴽𑴿-𑵅𑵇𑶐𑶑𑶕𑶗𑻳𑻴𑼀𑼁𑼶-𑼺𑽀𑽂𓐰-𓑀𓑇-𓑕𖫰-𖫴𖬰-𖬶𖭀-𖭃𖽏𖾏-𖾟𖿠𖿡𖿣𖿤𚿰-𚿳𚿵-𚿻𚿽𚿾𛲝𛲞𛲠-𛲣𜼀-𜼭𜼰-𜽆𝅧-𝅩𝅳-𝆂𝆅-𝆋𝆪-𝆭𝉂-𝉄𝨀-𝨶𝨻-𝩬𝩵𝪄𝪛-𝪟𝪡-𝪯𞀀-𞀆𞀈-𞀘𞀛-𞀡𞀣𞀤𞀦-𞀪𞀰-𞁭𞂏𞄰-𞄽𞊮𞋬-𞋯𞓫-𞣐𞓯-𞣖𞥄-𞥋🏻-🏿󠀁󠀠-󠁿󠄀-󠇯^]{0,30}[A-Za-zªµºÀ-ÖØ-öø-ƺƼ-ƿǄ-ʓʕ-ʯͰ-ͳͶͷͻ-ͽͿΆΈ-ΊΌΎ-ΡΣ-ϵϷ-ҁҊ-ԯԱ-Ֆՠ-ֈႠ-ჅჇჍა-ჺჽ-ჿᎠ-Ᏽᏸ-ᏽᲀ-ᲈᲐ-ᲺᲽ-Ჿᴀ-ᴫᵫ-ᵷᵹ-ᶚḀ-ἕἘ-Ἕἠ-ὅὈ-Ὅὐ-ὗὙὛὝὟ-ώᾀ-ᾴᾶ-ᾼιῂ-ῄῆ-ῌῐ-ΐῖ-Ίῠ-Ῥῲ-ῴῶ-ῼℂℇℊ-ℓℕℙ-ℝℤΩℨK-ℭℯ-ℴℹℼ-ℿⅅ-ⅉⅎⅠ-ⅿↃↄⒶ-ⓩⰀ-ⱻⱾ-ⳤⳫ-ⳮⳲⳳⴀ-ⴥⴧⴭꙀ-ꙭꚀ-ꚛꜢ-ꝯꝱ-ꞇꞋ-ꞎꞐ-ꟊꟐꟑꟓꟕ-ꟙꟵꟶꟺꬰ-ꭚꭠ-ꭨꭰ-ꮿﬀ-ﬆﬓ-ﬗＡ-Ｚａ-ｚ𐐀-𐑏𐒰-𐓓𐓘-𐓻𐕰-𐕺𐕼-𐖊𐖌-𐖒𐖔𐖕𐖗-𐖡𐖣-𐖱𐖳-𐖹𐖻𐖼𐲀-𐲲𐳀-𐳲𑢠-𑣟𖹀-𖹿𝐀-𝑔𝑖-𝒜𝒞𝒟𝒢𝒥𝒦𝒩-𝒬𝒮-𝒹𝒻𝒽-𝓃𝓅-𝔅𝔇-𝔊𝔍-𝔔𝔖-𝔜𝔞-𝔹𝔻-𝔾𝕀-𝕄𝕆𝕊-𝕐𝕒-𝚥𝚨-𝛀𝛂-𝛚𝛜-𝛺𝛼-𝜔𝜖-𝜴𝜶-𝝎𝝐-𝝮𝝰-𝞈𝞊-𝞨𝞪-𝟂𝟄-𝟋𝼀-𝼉𝼋-𝼞𝼥-𝼪𞤀-𞥃🄰-🅉🅐-🅩🅰-🆉])', '\\1', 1, 0, 'cs')
      , '([A-Za-zªµºÀ-ÖØ-öø-ƺƼ-ƿǄ-ʓʕ-ʸˀˁˠ-ˤͅͰ-ͳͶͷͺ-ͽͿΆΈ-ΊΌΎ-ΡΣ-ϵϷ-ҁҊ-ԯԱ-Ֆՠ-ֈႠ-ჅჇჍა-ჺჼ-ჿᎠ-Ᏽᏸ-ᏽᲀ-ᲈᲐ-ᲺᲽ-Ჿᴀ-ᶿḀ-ἕἘ-Ἕἠ-ὅὈ-Ὅὐ-ὗὙὛὝὟ-ώᾀ-ᾴᾶ-ᾼιῂ-ῄῆ-ῌῐ-ΐῖ-Ίῠ-Ῥῲ-ῴῶ-ῼⁱⁿₐ-ₜℂℇℊ-ℓℕℙ-ℝℤΩℨK-ℭℯ-ℴℹℼ-ℿⅅ-ⅉⅎⅠ-ⅿↃↄⒶ-ⓩⰀ-ⳤⳫ-ⳮⳲⳳⴀ-ⴥⴧⴭꙀ-ꙭꚀ-ꚝꜢ-ꞇꞋ-ꞎꞐ-ꟊꟐꟑꟓꟕ-ꟙꟲ-ꟶꟸ-ꟺꬰ-ꭚꭜ-ꭩꭰ-ꮿﬀ-ﬆﬓ-ﬗＡ-Ｚａ-ｚ𐐀-𐑏𐒰-𐓓𐓘-𐓻𐕰-𐕺𐕼-𐖊𐖌-𐖒𐖔𐖕𐖗-𐖡𐖣-𐖱𐖳-𐖹𐖻𐖼𐞀𐞃-𐞅𐞇-𐞰𐞲-𐞺𐲀-𐲲𐳀-𐳲𑢠-𑣟𖹀-𖹿𝐀-𝑔𝑖-𝒜𝒞𝒟𝒢𝒥𝒦𝒩-𝒬𝒮-𝒹𝒻𝒽-𝓃𝓅-𝔅𝔇-𝔊𝔍-𝔔𝔖-𝔜𝔞-𝔹𝔻-𝔾𝕀-𝕄𝕆𝕊-𝕐𝕒-𝚥𝚨-𝛀𝛂-𝛚𝛜-𝛺𝛼-𝜔𝜖-𝜴𝜶-𝝎𝝐-𝝮𝝰-𝞈𝞊-𝞨𝞪-𝟂𝟄-𝟋𝼀-𝼉𝼋-𝼞𝼥-𝼪𞀰-𞁭𞤀-𞥃🄰-🅉🅐-🅩🅰-🆉][''.:`¨\u00AD¯´·¸ʰ-ͯʹ͵ͺ΄΅·҃-҉ՙ՟֑-ׇֽֿׁׂׅׄ״\u0600-\u0605ؐ-ؚ\u061Cـً-ٰٟۖ-\u06DD۟-۪ۨ-ۭ\u070Fܑܰ-݊ަ-ް߫-ߵߺ߽ࠖ-࡙࠭-࡛࢈\u0890\u0891࢘-࢟ࣉ-ंऺ़ु-ै्॑-ॗॢॣॱঁ়ু-ৄ্ৢৣ৾ਁਂ਼ੁੂੇੈੋ-੍ੑੰੱੵઁં઼ુ-ૅેૈ્ૢૣૺ-૿ଁ଼ିୁ-ୄ୍୕ୖୢୣஂீ்ఀఄ఼ా-ీె-ైొ-్ౕౖౢౣಁ಼ಿೆೌ್ೢೣഀഁ഻഼ു-ൄ്ൢൣඁ්ි-ුූัิ-ฺๆ-๎ັິ-ຼໆ່-໎ཱ༹༘༙༵༷-ཾྀ-྄྆྇ྍ-ྗྙ-ྼ࿆ိ-ူဲ-့္်ွှၘၙၞ-ၠၱ-ၴႂႅႆႍႝჼ፝-፟ᜒ-᜔ᜲᜳᝒᝓᝲᝳ឴឵ិ-ួំ៉-៓ៗ៝᠋-᠏ᡃᢅᢆᢩᤠ-ᤢᤧᤨᤲ᤹-᤻ᨘᨗᨛᩖᩘ-ᩞ᩠ᩢᩥ-ᩬᩳ-᩿᩼ᪧ᪰-ᫎᬀ-ᬃ᬴ᬶ-ᬺᬼᭂ᭫-᭳ᮀᮁᮢ-ᮥᮨᮩ᮫-ᮭ᯦ᯨᯩᯭᯯ-ᯱᰬ-ᰳᰶ᰷ᱸ-ᱽ᳐-᳔᳒-᳢᳠-᳨᳭᳴᳸᳹ᴬ-ᵪᵸᶛ-᷿᾽᾿-῁῍-῏῝-῟῭-`´῾\u200B-\u200F‘’․‧\u202A-\u202E\u2060-\u2064\u2066-\u206Fⁱⁿₐ-ₜ⃐-⃰ⱼⱽ⳯-⳱ⵯ⵿ⷠ-ⷿⸯ々〪-〭〱-〵〻゙-ゞー-ヾꀕꓸ-ꓽꘌ꙯-꙲ꙴ-꙽ꙿꚜ-ꚟ꛰꛱꜀-꜡ꝰꞈ-꞊ꟲ-ꟴꟸꟹꠂ꠆ꠋꠥꠦ꠬꣄ꣅ꣠-꣱ꣿꤦ-꤭ꥇ-ꥑꦀ-ꦂ꦳ꦶ-ꦹꦼꦽꧏꧥꧦꨩ-ꨮꨱꨲꨵꨶꩃꩌꩰꩼꪰꪲ-ꪴꪷꪸꪾ꪿꫁ꫝꫬꫭꫳꫴ꫶꭛-ꭟꭩ-꭫ꯥꯨ꯭ﬞ﮲-﯂︀-️︓︠-︯﹒﹕\uFEFF＇．：＾｀ｰﾞﾟ￣\uFFF9-\uFFFB𐇽𐋠𐍶-𐍺𐞀-𐞅𐞇-𐞰𐞲-𐞺𐨁-𐨃𐨅𐨆𐨌-𐨏𐨸-𐨿𐨺𐫦𐫥𐴤-𐻽𐴧𐺫𐺬-𐻿𐽆-𐽐𐾂-𐾅𑀁𑀸-𑁆𑁰𑁳𑁴𑁿-𑂁𑂳-𑂶𑂺𑂹𑂽𑃂𑃍𑄀-𑄂𑄧-𑄫𑄭-𑅳𑄴𑆀𑆁𑆶-𑆾𑇉-𑇌𑇏𑈯-𑈱𑈴𑈶𑈷𑈾𑉁𑋟𑋣-𑋪𑌀𑌁𑌻𑌼𑍀𑍦-𑍬𑍰-𑍴𑐸-𑐿𑑂-𑑄𑑆𑑞𑒳-𑒸𑒺𑒿𑓀𑓃𑓂𑖲-𑖵𑖼𑖽𑗀𑖿𑗜𑗝𑘳-𑘺𑘽𑘿𑙀𑚫𑚭𑚰-𑚵𑚷𑜝-𑜟𑜢-𑜥𑜧-𑜫𑠯-𑠷𑠺𑠹𑤻𑤼𑥃𑤾𑧔-𑧗𑧚𑧛𑧠𑨁-𑨊𑨳-𑨸𑨻-𑨾𑩇𑩑-𑩖𑩙-𑩛𑪊-𑪖𑪘𑪙𑰰-𑰶𑰸-𑰽𑰿𑲒-𑲧𑲪-𑲰𑲲𑲳𑲵𑲶𑴱-𑴶𑴺𑴼𑴽𑴿-𑵅𑵇𑶐𑶑𑶕𑶗𑻳𑻴𑼀𑼁𑼶-𑼺𑽀𑽂𓐰-𓑀𓑇-𓑕𖫰-𖫴𖬰-𖬶𖭀-𖭃𖽏𖾏-𖾟𖿠𖿡𖿣𖿤𚿰-𚿳𚿵-𚿻𚿽𚿾𛲝𛲞𛲠-𛲣𜼀-𜼭𜼰-𜽆𝅧-𝅩𝅳-𝆂𝆅-𝆋𝆪-𝆭𝉂-𝉄𝨀-𝨶𝨻-𝩬𝩵𝪄𝪛-𝪟𝪡-𝪯𞀀-𞀆𞀈-𞀘𞀛-𞀡𞀣𞀤𞀦-𞀪𞀰-𞁭𞂏𞄰-𞄽𞊮𞋬-𞋯𞓫-𞣐𞓯-𞣖𞥄-𞥋🏻-🏿󠀁󠀠-󠁿󠄀-󠇯^]*)AB', '\\1ς', 1, 0, 'cs'), 'ABC', 'σ') END AS c1_region_2,
  CASE c2_status_1 WHEN 'N' THEN 'new' WHEN 'it''s' THEN 'a\\b' ELSE c2_status_1 END AS c2_status_2,
  CASE WHEN REGEXP_LIKE(c3_price_1, '^([-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?)$') THEN CAST(c3_price_1 AS FLOAT)
    WHEN REGEXP_LIKE(c3_price_1, '^([+]?[iI][nN][fF]([iI][nN][iI][tT][yY])?)$') THEN CAST('inf' AS FLOAT) WHEN REGEXP_LIKE(c3_price_1, '^(-[iI][nN][fF]([iI][nN][iI][tT][yY])?)$') THEN CAST('-inf' AS FLOAT) WHEN REGEXP_LIKE(c3_price_1, '^([-+]?[nN][aA][nN])$') THEN CAST('NaN' AS FLOAT) END AS c3_price_2,
  CASE WHEN LENGTH(c4_account_1) >= 8 THEN c4_account_1 WHEN SUBSTR(c4_account_1, 1, 1) IN ('-', '+') THEN SUBSTR(c4_account_1, 1, 1) || LPAD(SUBSTR(c4_account_1, 2), 7, '0') ELSE LPAD(c4_account_1, 8, '0') END AS c4_account_2,
  NULLIF(REGEXP_SUBSTR(c5_placed_1_2, '^/ *([0-9]{1,2})', 1, 1, 'ce', 1), '') AS c5_placed_2_1,
  REGEXP_REPLACE(c5_placed_1_2, '^/ *([0-9]{1,2})', '', 1, 0, 'cs') AS c5_placed_2_2
FROM rowdiff_source_1
),
rowdiff_source_3 AS (
SELECT
  *,
  NULLIF(REGEXP_SUBSTR(c5_placed_2_2, '^/ *([0-9]{1,4})', 1, 1, 'ce', 1), '') AS c5_placed_3_1,
  REGEXP_REPLACE(c5_placed_2_2, '^/ *([0-9]{1,4})', '', 1, 0, 'cs') AS c5_placed_3_2
FROM rowdiff_source_2
),
rowdiff_source_4 AS (
SELECT
  *,
  NULLIF(REGEXP_SUBSTR(c5_placed_3_2, '^[ \u0009\u000A\u000D\u000B\u000C\u0085\u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u2028\u2029\u202F\u205F\u3000]* *([0-9]{1,2})', 1, 1, 'ce', 1), '') AS c5_placed_4_1,
  REGEXP_REPLACE(c5_placed_3_2, '^[ \u0009\u000A\u000D\u000B\u000C\u0085\u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u2028\u2029\u202F\u205F\u3000]* *([0-9]{1,2})', '', 1, 0, 'cs') AS c5_placed_4_2
FROM rowdiff_source_3
),
rowdiff_source_5 AS (
SELECT
  *,
  NULLIF(REGEXP_SUBSTR(c5_placed_4_2, '^: *([0-9]{1,2})', 1, 1, 'ce', 1), '') AS c5_placed_5_1,
  REGEXP_REPLACE(c5_placed_4_2, '^: *([0-9]{1,2})', '', 1, 0, 'cs') AS c5_placed_5_2
FROM rowdiff_source_4
),
rowdiff_source_6 AS (
SELECT
  *,
  NULLIF(REGEXP_SUBSTR(c5_placed_5_2, '^: *([0-9]{1,2})', 1, 1, 'ce', 1), '') AS c5_placed_6_1,
  REGEXP_REPLACE(c5_placed_5_2, '^: *([0-9]{1,2})', '', 1, 0, 'cs') AS c5_placed_6_2
FROM rowdiff_source_5
),
rowdiff_source_7 AS (
SELECT
  *,
  CAST(c5_placed_3_1 AS BIGINT) AS c5_placed_7_1,
  CAST(c5_placed_2_1 AS BIGINT) AS c5_placed_7_2,
  CAST(c5_placed_1_1 AS BIGINT) AS c5_placed_7_3,
  CAST(c5_placed_4_1 AS BIGINT) AS c5_placed_7_4,
  CAST(c5_placed_5_1 AS BIGINT) AS c5_placed_7_5,
  (CAST(c5_placed_1_1 AS BIGINT) BETWEEN 1 AND 31 AND CAST(c5_placed_2_1 AS BIGINT) BETWEEN 1 AND 12 AND CAST(c5_placed_3_1 AS BIGINT) BETWEEN 0 AND 9999 AND CAST(c5_placed_4_1 AS BIGINT) BETWEEN 0 AND 23 AND CAST(c5_placed_5_1 AS BIGINT) BETWEEN 0 AND 59 AND CAST(c5_placed_6_1 AS BIGINT) BETWEEN 0 AND 60 AND REGEXP_LIKE(c5_placed_6_2, '^()$')) AS c5_placed_7_6
FROM rowdiff_source_6
),
rowdiff_source_8 AS (
SELECT
  *,
  c5_placed_7_1 + CASE WHEN c5_placed_7_2 > 2 THEN 400 ELSE 399 END AS c5_placed_8
FROM rowdiff_source_7
),
rowdiff_source_9 AS (
SELECT
  *,
  CASE WHEN c5_placed_7_6 AND c5_placed_7_2 BETWEEN 1 AND 12 AND c5_placed_7_4 < 24 AND c5_placed_7_5 < 60 AND c5_placed_7_3 BETWEEN 1 AND CASE WHEN c5_placed_7_2 IN (4, 6, 9, 11) THEN 30 WHEN c5_placed_7_2 <> 2 THEN 31
    WHEN MOD(c5_placed_7_1, 4) = 0 AND (MOD(c5_placed_7_1, 100) <> 0 OR MOD(c5_placed_7_1, 400) = 0) THEN 29 ELSE 28 END THEN TO_TIMESTAMP_NTZ((c5_placed_8 * 365 + (((c5_placed_8) - MOD(c5_placed_8, 4)) / 4) - (((c5_placed_8) - MOD(c5_placed_8, 100)) / 100) + (((c5_placed_8) - MOD(c5_placed_8, 400)) / 400) + (((153 * MOD(c5_placed_7_2 + 9, 12) + 2) - MOD(153 * MOD(c5_placed_7_2 + 9, 12) + 2, 5)) / 5) + c5_placed_7_3 - 865566) * 86400000000 + CAST(c5_placed_7_4 * 3600 + c5_placed_7_5 * 60 + CAST(c5_placed_6_1 AS BIGINT) AS BIGINT) * 1000000 + 0, 6) END AS c5_placed_9
FROM rowdiff_source_8
),
rowdiff_source AS (
SELECT
  1 AS present,
  c0_id AS v0_id,
  c1_region_2 AS v1_region,
  c2_status_2 AS v2_status,
  c3_price_2 AS v3_price,
  c4_account_2 AS v4_account,
  CASE WHEN c5_placed_9 IS NULL THEN c5_placed END AS u5_placed,
  c5_placed_9 AS v5_placed,
  c6_total AS v6_total,
  c7_name AS v7_name,
  c8_odd_name AS v8_odd_name,
  c9_details AS v9_details,
  c0_id AS k0,
  c1_region_2 AS k1
FROM rowdiff_source_9
),
rowdiff_target_stored AS (
SELECT
  stored."id" AS c0_id,
  COLLATE(stored."region", '') AS c1_region,
  COLLATE(stored."status", '') AS c2_status,
  stored."price" AS c3_price,
  COLLATE(stored."account", '') AS c4_account,
  stored."placed" AS c5_placed,
  stored."total" AS c6_total,
  COLLATE(stored."name", '') AS c7_name,
  stored."Odd ""name""" AS c8_odd_name,
  TO_JSON(stored."details") AS c9_details
FROM modern.orders AS stored
),
rowdiff_target_1 AS (
SELECT
  *,
  TRIM(c1_region, ' \u0009\u000A\u000D\u000B\u000C\u0085\u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u2028\u2029\u202F\u205F\u3000') AS c1_region_1,
  CASE WHEN c2_status IN ('N/A') THEN NULL ELSE c2_status END AS c2_status_1,
  CASE WHEN LENGTH(c4_account) >= 8 THEN c4_account WHEN SUBSTR(c4_account, 1, 1) IN ('-', '+') THEN SUBSTR(c4_account, 1, 1) || LPAD(SUBSTR(c4_account, 2), 7, '0') ELSE LPAD(c4_account, 8, '0') END AS c4_account_1
FROM rowdiff_target_stored
),
rowdiff_target_2 AS (
SELECT
  *,
  CASE WHEN c1_region_1 IS NULL OR OCTET_LENGTH(c1_region_1) = LENGTH(c1_region_1) OR REGEXP_LIKE(c1_region_1, '^([\u0009-\u000D -¿ß-ÿ\u0590-႟‐-℥、-鿿가-힣À-įı-ȳΆ-ΡΤ-ώЀ-ҿḀ-ẕẠ-ỹ]*)$') THEN LOWER(c1_region_1)
    ELSE TRANSLATE(REGEXP_REPLACE(REGEXP_REPLACE(REPLACE(REPLACE(TRANSLATE(c1_region_1,
      'ABCDEFGHIJKLMNOPQRSTUVWXYZÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕÖØÙÚÛÜÝÞĀĂĄĆĈĊČĎĐĒĔĖĘĚĜĞĠĢĤĦĨĪĬĮĲĴĶĹĻĽĿŁŃŅŇŊŌŎŐŒŔŖŘŚŜŞŠŢŤŦŨŪŬŮŰŲŴŶŸŹŻŽƁƂƄƆƇƉƊƋƎƏƐƑƓƔƖƗƘƜƝƟƠƢƤƦƧƩƬƮƯƱƲƳƵƷƸƼǄǅǇǈǊǋǍǏǑǓǕǗǙǛǞǠǢǤǦǨǪǬǮǱǲǴǶǷǸǺǼǾȀȂȄȆȈȊȌȎȐȒȔȖȘȚȜȞȠȢȤȦȨȪȬȮȰȲȺȻȽȾɁɃɄɅɆɈɊɌɎͰͲͶͿΆΈΉΊΌΎΏΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΤΥΦΧΨΩΪΫϏϘϚϜϞϠϢϤϦϨϪϬϮϴϷϹϺϽϾϿЀЁЂЃЄЅІЇЈЉЊЋЌЍЎЏАБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯѠѢѤѦѨѪѬѮѰѲѴѶѸѺѼѾҀҊҌҎҐҒҔҖҘҚҜҞҠҢҤҦҨҪҬҮҰҲҴҶҸҺҼҾӀӁӃӅӇӉӋӍӐӒӔӖӘӚӜӞӠӢӤӦӨӪӬӮӰӲӴӶӸӺӼӾԀԂԄԆԈԊԌԎԐԒԔԖԘԚԜԞԠԢԤԦԨԪԬԮԱԲԳԴԵԶԷԸԹԺԻԼԽԾԿՀՁՂՃՄՅՆՇՈՉՊՋՌՍՎՏՐՑՒՓՔՕՖႠႡႢႣႤႥႦႧႨႩႪႫႬႭႮႯႰႱႲႳႴႵႶႷႸႹႺႻႼႽႾႿჀჁჂჃჄჅჇჍᎠᎡᎢᎣᎤᎥᎦᎧᎨᎩᎪᎫᎬᎭᎮᎯᎰᎱᎲᎳᎴᎵᎶᎷᎸᎹᎺᎻᎼᎽᎾᎿᏀᏁᏂᏃᏄᏅᏆᏇᏈᏉᏊᏋᏌᏍᏎᏏᏐᏑᏒᏓᏔᏕᏖᏗᏘᏙᏚᏛᏜᏝᏞᏟᏠᏡᏢᏣᏤᏥᏦᏧᏨᏩᏪᏫᏬᏭᏮᏯᏰᏱᏲᏳᏴᏵᲐᲑᲒᲓᲔᲕᲖᲗᲘᲙᲚᲛᲜᲝᲞᲟᲠᲡᲢᲣᲤᲥᲦᲧᲨᲩᲪᲫᲬᲭᲮᲯᲰᲱᲲᲳᲴᲵᲶᲷᲸᲹᲺᲽᲾᲿḀḂḄḆḈḊḌḎḐḒḔḖḘḚḜḞḠḢḤḦḨḪḬḮḰḲḴḶḸḺḼḾṀṂṄṆṈṊṌṎṐṒṔṖṘṚṜṞṠṢṤṦṨṪṬṮṰṲṴṶṸṺṼṾẀẂẄẆẈẊẌẎẐẒẔẞẠẢẤẦẨẪẬẮẰẲẴẶẸẺẼẾỀỂỄỆỈỊỌỎỐỒỔỖỘỚỜỞỠỢỤỦỨỪỬỮỰỲỴỶỸỺỼỾἈἉἊἋἌἍἎἏἘἙἚἛἜἝἨἩἪἫἬἭἮἯἸἹἺἻἼἽἾἿὈὉὊὋὌὍὙὛὝὟὨὩὪὫὬὭὮὯᾈᾉᾊᾋᾌᾍᾎᾏᾘᾙᾚᾛᾜᾝᾞᾟᾨᾩᾪᾫᾬᾭᾮᾯᾸᾹᾺΆᾼῈΈῊΉῌῘῙῚΊῨῩῪΎῬῸΌῺΏῼΩKÅℲⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫⅬⅭⅮⅯↃⒶⒷⒸⒹⒺⒻⒼⒽⒾⒿⓀⓁⓂⓃⓄⓅⓆⓇⓈⓉⓊⓋⓌⓍⓎⓏⰀⰁⰂⰃⰄⰅⰆⰇⰈⰉⰊⰋⰌⰍⰎⰏⰐⰑⰒⰓⰔⰕⰖⰗⰘⰙⰚⰛⰜⰝⰞⰟⰠⰡⰢⰣⰤⰥⰦⰧⰨⰩⰪⰫⰬⰭⰮⰯⱠⱢⱣⱤⱧⱩⱫⱭⱮⱯⱰⱲⱵⱾⱿⲀⲂⲄⲆⲈⲊⲌⲎⲐⲒⲔⲖⲘⲚⲜⲞⲠⲢⲤⲦⲨⲪⲬⲮⲰⲲⲴⲶⲸⲺⲼⲾⳀⳂⳄⳆⳈⳊⳌⳎⳐⳒⳔⳖⳘⳚⳜⳞⳠⳢⳫⳭⳲꙀꙂꙄꙆꙈꙊꙌꙎꙐꙒꙔꙖꙘꙚꙜꙞꙠꙢꙤꙦꙨꙪꙬꚀꚂꚄꚆꚈꚊꚌꚎꚐꚒꚔꚖꚘꚚꜢꜤꜦꜨꜪꜬꜮꜲꜴꜶꜸꜺꜼꜾꝀꝂꝄꝆꝈꝊꝌꝎꝐꝒꝔꝖꝘꝚꝜꝞꝠꝢꝤꝦꝨꝪꝬꝮꝹꝻꝽꝾꞀꞂꞄꞆꞋꞍꞐꞒꞖꞘꞚꞜꞞꞠꞢꞤꞦꞨꞪꞫꞬꞭꞮꞰꞱꞲꞳꞴꞶꞸꞺꞼꞾꟀꟂꟄꟅꟆꟇꟉꟐꟖꟘꟵＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺ𐐀𐐁𐐂𐐃𐐄𐐅𐐆𐐇𐐈𐐉𐐊𐐋𐐌𐐍𐐎𐐏𐐐𐐑𐐒𐐓𐐔𐐕𐐖𐐗𐐘𐐙𐐚𐐛𐐜𐐝𐐞𐐟𐐠𐐡𐐢𐐣𐐤𐐥𐐦𐐧𐒰𐒱𐒲𐒳𐒴𐒵𐒶𐒷𐒸𐒹𐒺𐒻𐒼𐒽𐒾𐒿𐓀𐓁𐓂𐓃𐓄𐓅𐓆𐓇𐓈𐓉𐓊𐓋𐓌𐓍𐓎𐓏𐓐𐓑𐓒𐓓𐕰𐕱𐕲𐕳𐕴𐕵𐕶𐕷𐕸𐕹𐕺𐕼𐕽𐕾𐕿𐖀𐖁𐖂𐖃𐖄𐖅𐖆𐖇𐖈𐖉𐖊𐖌𐖍𐖎𐖏𐖐𐖑𐖒𐖔𐖕𐲀𐲁𐲂𐲃𐲄𐲅𐲆𐲇𐲈𐲉𐲊𐲋𐲌𐲍𐲎𐲏𐲐𐲑𐲒𐲓𐲔𐲕𐲖𐲗𐲘𐲙𐲚𐲛𐲜𐲝𐲞𐲟𐲠𐲡𐲢𐲣𐲤𐲥𐲦𐲧𐲨𐲩𐲪𐲫𐲬𐲭𐲮𐲯𐲰𐲱𐲲𑢠𑢡𑢢𑢣𑢤𑢥𑢦𑢧𑢨𑢩𑢪𑢫𑢬𑢭𑢮𑢯𑢰𑢱𑢲𑢳𑢴𑢵𑢶𑢷𑢸𑢹𑢺𑢻𑢼𑢽𑢾𑢿𖹀𖹁𖹂𖹃𖹄𖹅𖹆𖹇𖹈𖹉𖹊𖹋𖹌𖹍𖹎𖹏𖹐𖹑𖹒𖹓𖹔𖹕𖹖𖹗𖹘𖹙𖹚𖹛𖹜𖹝𖹞𖹟𞤀𞤁𞤂𞤃𞤄𞤅𞤆𞤇𞤈𞤉𞤊𞤋𞤌𞤍𞤎𞤏𞤐𞤑𞤒𞤓𞤔𞤕𞤖𞤗𞤘𞤙𞤚𞤛𞤜𞤝𞤞𞤟𞤠𞤡',
      'abcdefghijklmnopqrstuvwxyzàáâãäåæçèéêëìíîïðñòóôõöøùúûüýþāăąćĉċčďđēĕėęěĝğġģĥħĩīĭįĳĵķĺļľŀłńņňŋōŏőœŕŗřśŝşšţťŧũūŭůűųŵŷÿźżžɓƃƅɔƈɖɗƌǝəɛƒɠɣɩɨƙɯɲɵơƣƥʀƨʃƭʈưʊʋƴƶʒƹƽǆǆǉǉǌǌǎǐǒǔǖǘǚǜǟǡǣǥǧǩǫǭǯǳǳǵƕƿǹǻǽǿȁȃȅȇȉȋȍȏȑȓȕȗșțȝȟƞȣȥȧȩȫȭȯȱȳⱥȼƚⱦɂƀʉʌɇɉɋɍɏͱͳͷϳάέήίόύώαβγδεζηθικλμνξοπρτυφχψωϊϋϗϙϛϝϟϡϣϥϧϩϫϭϯθϸϲϻͻͼͽѐёђѓєѕіїјљњћќѝўџабвгдежзийклмнопрстуфхцчшщъыьэюяѡѣѥѧѩѫѭѯѱѳѵѷѹѻѽѿҁҋҍҏґғҕҗҙқҝҟҡңҥҧҩҫҭүұҳҵҷҹһҽҿӏӂӄӆӈӊӌӎӑӓӕӗәӛӝӟӡӣӥӧөӫӭӯӱӳӵӷӹӻӽӿԁԃԅԇԉԋԍԏԑԓԕԗԙԛԝԟԡԣԥԧԩԫԭԯաբգդեզէըթժիլխծկհձղճմյնշոչպջռսվտրցւփքօֆⴀⴁⴂⴃⴄⴅⴆⴇⴈⴉⴊⴋⴌⴍⴎⴏⴐⴑⴒⴓⴔⴕⴖⴗⴘⴙⴚⴛⴜⴝⴞⴟⴠⴡⴢⴣⴤⴥⴧⴭꭰꭱꭲꭳꭴꭵꭶꭷꭸꭹꭺꭻꭼꭽꭾꭿꮀꮁꮂꮃꮄꮅꮆꮇꮈꮉꮊꮋꮌꮍꮎꮏꮐꮑꮒꮓꮔꮕꮖꮗꮘꮙꮚꮛꮜꮝꮞꮟꮠꮡꮢꮣꮤꮥꮦꮧꮨꮩꮪꮫꮬꮭꮮꮯꮰꮱꮲꮳꮴꮵꮶꮷꮸꮹꮺꮻꮼꮽꮾꮿᏸᏹᏺᏻᏼᏽაბგდევზთიკლმნოპჟრსტუფქღყშჩცძწჭხჯჰჱჲჳჴჵჶჷჸჹჺჽჾჿḁḃḅḇḉḋḍḏḑḓḕḗḙḛḝḟḡḣḥḧḩḫḭḯḱḳḵḷḹḻḽḿṁṃṅṇṉṋṍṏṑṓṕṗṙṛṝṟṡṣṥṧṩṫṭṯṱṳṵṷṹṻṽṿẁẃẅẇẉẋẍẏẑẓẕßạảấầẩẫậắằẳẵặẹẻẽếềểễệỉịọỏốồổỗộớờởỡợụủứừửữựỳỵỷỹỻỽỿἀἁἂἃἄἅἆἇἐἑἒἓἔἕἠἡἢἣἤἥἦἧἰἱἲἳἴἵἶἷὀὁὂὃὄὅὑὓὕὗὠὡὢὣὤὥὦὧᾀᾁᾂᾃᾄᾅᾆᾇᾐᾑᾒᾓᾔᾕᾖᾗᾠᾡᾢᾣᾤᾥᾦᾧᾰᾱὰάᾳὲέὴήῃῐῑὶίῠῡὺύῥὸόὼώῳωkåⅎⅰⅱⅲⅳⅴⅵⅶⅷⅸⅹⅺⅻⅼⅽⅾⅿↄⓐⓑⓒⓓⓔⓕⓖⓗⓘⓙⓚⓛⓜⓝⓞⓟⓠⓡⓢⓣⓤⓥⓦⓧⓨⓩⰰⰱⰲⰳⰴⰵⰶⰷⰸⰹⰺⰻⰼⰽⰾⰿⱀⱁⱂⱃⱄⱅⱆⱇⱈⱉⱊⱋⱌⱍⱎⱏⱐⱑⱒⱓⱔⱕⱖⱗⱘⱙⱚⱛⱜⱝⱞⱟⱡɫᵽɽⱨⱪⱬɑɱɐɒⱳⱶȿɀⲁⲃⲅⲇⲉⲋⲍⲏⲑⲓⲕⲗⲙⲛⲝⲟⲡⲣⲥⲧⲩⲫⲭⲯⲱⲳⲵⲷⲹⲻⲽⲿⳁⳃⳅⳇⳉⳋⳍⳏⳑⳓⳕⳗⳙⳛⳝⳟⳡⳣⳬⳮⳳꙁꙃꙅꙇꙉꙋꙍꙏꙑꙓꙕꙗꙙꙛꙝꙟꙡꙣꙥꙧꙩꙫꙭꚁꚃꚅꚇꚉꚋꚍꚏꚑꚓꚕꚗꚙꚛꜣꜥꜧꜩꜫꜭꜯꜳꜵꜷꜹꜻꜽꜿꝁꝃꝅꝇꝉꝋꝍꝏꝑꝓꝕꝗꝙꝛꝝꝟꝡꝣꝥꝧꝩꝫꝭꝯꝺꝼᵹꝿꞁꞃꞅꞇꞌɥꞑꞓꞗꞙꞛꞝꞟꞡꞣꞥꞧꞩɦɜɡɬɪʞʇʝꭓꞵꞷꞹꞻꞽꞿꟁꟃꞔʂᶎꟈꟊꟑꟗꟙꟶａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ𐐨𐐩𐐪𐐫𐐬𐐭𐐮𐐯𐐰𐐱𐐲𐐳𐐴𐐵𐐶𐐷𐐸𐐹𐐺𐐻𐐼𐐽𐐾𐐿𐑀𐑁𐑂𐑃𐑄𐑅𐑆𐑇𐑈𐑉𐑊𐑋𐑌𐑍𐑎𐑏𐓘𐓙𐓚𐓛𐓜𐓝𐓞𐓟𐓠𐓡𐓢𐓣𐓤𐓥𐓦𐓧𐓨𐓩𐓪𐓫𐓬𐓭𐓮𐓯𐓰𐓱𐓲𐓳𐓴𐓵𐓶𐓷𐓸𐓹𐓺𐓻𐖗𐖘𐖙𐖚𐖛𐖜𐖝𐖞𐖟𐖠𐖡𐖣𐖤𐖥𐖦𐖧𐖨𐖩𐖪𐖫𐖬𐖭𐖮𐖯𐖰𐖱𐖳𐖴𐖵𐖶𐖷𐖸𐖹𐖻𐖼𐳀𐳁𐳂𐳃𐳄𐳅𐳆𐳇𐳈𐳉𐳊𐳋𐳌𐳍𐳎𐳏𐳐𐳑𐳒𐳓𐳔𐳕𐳖𐳗𐳘𐳙𐳚𐳛𐳜𐳝𐳞𐳟𐳠𐳡𐳢𐳣𐳤𐳥𐳦𐳧𐳨𐳩𐳪𐳫𐳬𐳭𐳮𐳯𐳰𐳱𐳲𑣀𑣁𑣂𑣃𑣄𑣅𑣆𑣇𑣈𑣉𑣊𑣋𑣌𑣍𑣎𑣏𑣐𑣑𑣒𑣓𑣔𑣕𑣖𑣗𑣘𑣙𑣚𑣛𑣜𑣝𑣞𑣟𖹠𖹡𖹢𖹣𖹤𖹥𖹦𖹧𖹨𖹩𖹪𖹫𖹬𖹭𖹮𖹯𖹰𖹱𖹲𖹳𖹴𖹵𖹶𖹷𖹸𖹹𖹺𖹻𖹼𖹽𖹾𖹿𞤢𞤣𞤤𞤥𞤦𞤧𞤨𞤩𞤪𞤫𞤬𞤭𞤮𞤯𞤰𞤱𞤲𞤳𞤴𞤵𞤶𞤷𞤸𞤹𞤺𞤻𞤼𞤽𞤾𞤿𞥀𞥁𞥂𞥃'),
      'İ', 'i̇'), 'Σ', 'ABC')
      , 'BC([''.:`¨\u00AD¯´·¸ʰ-ͯʹ͵ͺ΄΅·҃-҉ՙ՟֑-ׇֽֿׁׂׅׄ״\u0600-\u0605ؐ-ؚ\u061Cـً-ٰٟۖ-\u06DD۟-۪ۨ-ۭ\u070Fܑܰ-݊ަ-ް߫-ߵߺ߽ࠖ-࡙࠭-࡛࢈\u0890\u0891࢘-࢟ࣉ-ंऺ़ु-ै्॑-ॗॢॣॱঁ়ু-ৄ্ৢৣ৾ਁਂ਼ੁੂੇੈੋ-੍ੑੰੱੵઁં઼ુ-ૅેૈ્ૢૣૺ-૿ଁ଼ିୁ-ୄ୍୕ୖୢୣஂீ்ఀఄ఼ా-ీె-ైొ-్ౕౖౢౣಁ಼ಿೆೌ್ೢೣഀഁ഻഼ു-ൄ്ൢൣඁ්ි-ුූัิ-ฺๆ-๎ັິ-ຼໆ່-໎ཱ༹༘༙༵༷-ཾྀ-྄྆྇ྍ-ྗྙ-ྼ࿆ိ-ူဲ-့္်ွှၘၙၞ-ၠၱ-ၴႂႅႆႍႝჼ፝-፟ᜒ-᜔ᜲᜳᝒᝓᝲᝳ឴឵ិ-ួំ៉-៓ៗ៝᠋-᠏ᡃᢅᢆᢩᤠ-ᤢᤧᤨᤲ᤹-᤻ᨘᨗᨛᩖᩘ-ᩞ᩠ᩢᩥ-ᩬᩳ-᩿᩼ᪧ᪰-ᫎᬀ-ᬃ᬴ᬶ-ᬺᬼᭂ᭫-᭳ᮀᮁᮢ-ᮥᮨᮩ᮫-ᮭ᯦ᯨᯩᯭᯯ-ᯱᰬ-ᰳᰶ᰷ᱸ-ᱽ᳐-᳔᳒-᳢᳠-᳨᳭᳴᳸᳹ᴬ-ᵪᵸᶛ-᷿᾽᾿-῁῍-῏῝-῟῭-`´῾\u200B-\u200F‘’․‧\u202A-\u202E\u2060-\u2064\u2066-\u206Fⁱⁿₐ-ₜ⃐-⃰ⱼⱽ⳯-⳱ⵯ⵿ⷠ-ⷿⸯ々〪-〭〱-〵〻゙-ゞー-ヾꀕꓸ-ꓽꘌ꙯-꙲ꙴ-꙽ꙿꚜ-ꚟ꛰꛱꜀-꜡ꝰꞈ-꞊ꟲ-ꟴꟸꟹꠂ꠆ꠋꠥꠦ꠬꣄ꣅ꣠-꣱ꣿꤦ-꤭ꥇ-ꥑꦀ-ꦂ꦳ꦶ-ꦹꦼꦽꧏꧥꧦꨩ-ꨮꨱꨲꨵꨶꩃꩌꩰꩼꪰꪲ-ꪴꪷꪸꪾ꪿꫁ꫝꫬꫭꫳꫴ꫶꭛-ꭟꭩ-꭫ꯥꯨ꯭ﬞ﮲-﯂︀-️︓︠-︯﹒﹕\uFEFF＇．：＾｀ｰﾞﾟ￣\uFFF9-\uFFFB𐇽𐋠𐍶-𐍺𐞀-𐞅𐞇-𐞰𐞲-𐞺𐨁-𐨃𐨅𐨆𐨌-𐨏𐨸-𐨿𐨺𐫦𐫥𐴤-𐻽𐴧𐺫𐺬-𐻿𐽆-𐽐𐾂-𐾅𑀁𑀸-𑁆𑁰𑁳𑁴𑁿-𑂁𑂳-𑂶𑂺𑂹𑂽𑃂𑃍𑄀-𑄂𑄧-𑄫𑄭-𑅳𑄴𑆀𑆁𑆶-𑆾𑇉-𑇌𑇏𑈯-𑈱𑈴𑈶𑈷𑈾𑉁𑋟𑋣-𑋪𑌀𑌁𑌻𑌼𑍀𑍦-𑍬𑍰-𑍴𑐸-𑐿𑑂-𑑄𑑆𑑞𑒳-𑒸𑒺𑒿𑓀𑓃𑓂𑖲-𑖵𑖼𑖽𑗀𑖿𑗜𑗝𑘳-𑘺𑘽𑘿𑙀𑚫𑚭𑚰-𑚵𑚷𑜝-𑜟𑜢-𑜥𑜧-𑜫𑠯-𑠷𑠺𑠹𑤻𑤼𑥃𑤾𑧔-𑧗𑧚𑧛𑧠𑨁-𑨊𑨳-𑨸𑨻-𑨾𑩇𑩑-𑩖𑩙-𑩛𑪊-𑪖𑪘𑪙𑰰-𑰶𑰸-𑰽𑰿𑲒-𑲧𑲪-𑲰𑲲𑲳𑲵𑲶𑴱-𑴶𑴺𑴼𑴽𑴿-𑵅𑵇𑶐𑶑𑶕𑶗𑻳𑻴𑼀𑼁𑼶-𑼺𑽀𑽂𓐰-𓑀𓑇-𓑕𖫰-𖫴𖬰-𖬶𖭀-𖭃𖽏𖾏-𖾟𖿠𖿡𖿣𖿤𚿰-𚿳𚿵-𚿻𚿽𚿾𛲝𛲞𛲠-𛲣𜼀-𜼭𜼰-𜽆𝅧-𝅩𝅳-𝆂𝆅-𝆋𝆪-𝆭𝉂-𝉄𝨀-𝨶𝨻-𝩬𝩵𝪄𝪛-𝪟𝪡-𝪯𞀀-𞀆𞀈-𞀘𞀛-𞀡𞀣𞀤𞀦-𞀪𞀰-𞁭𞂏𞄰-𞄽𞊮𞋬-𞋯𞓫-𞣐𞓯-𞣖𞥄-𞥋🏻-🏿󠀁󠀠-󠁿󠄀-󠇯^]{0,30}[A-Za-zªµºÀ-ÖØ-öø-ƺƼ-ƿǄ-ʓʕ-ʯͰ-ͳͶͷͻ-ͽͿΆΈ-ΊΌΎ-ΡΣ-ϵϷ-ҁҊ-ԯԱ-Ֆՠ-ֈႠ-ჅჇჍა-ჺჽ-ჿᎠ-Ᏽᏸ-ᏽᲀ-ᲈᲐ-ᲺᲽ-Ჿᴀ-ᴫᵫ-ᵷᵹ-ᶚḀ-ἕἘ-Ἕἠ-ὅὈ-Ὅὐ-ὗὙὛὝὟ-ώᾀ-ᾴᾶ-ᾼιῂ-ῄῆ-ῌῐ-ΐῖ-Ίῠ-Ῥῲ-ῴῶ-ῼℂℇℊ-ℓℕℙ-ℝℤΩℨK-ℭℯ-ℴℹℼ-ℿⅅ-ⅉⅎⅠ-ⅿↃↄⒶ-ⓩⰀ-ⱻⱾ-ⳤⳫ-ⳮⳲⳳⴀ-ⴥⴧⴭꙀ-ꙭꚀ-ꚛꜢ-ꝯꝱ-ꞇꞋ-ꞎꞐ-ꟊꟐꟑꟓꟕ-ꟙꟵꟶꟺꬰ-ꭚꭠ-ꭨꭰ-ꮿﬀ-ﬆﬓ-ﬗＡ-Ｚａ-ｚ𐐀-𐑏𐒰-𐓓𐓘-𐓻𐕰-𐕺𐕼-𐖊𐖌-𐖒𐖔𐖕𐖗-𐖡𐖣-𐖱𐖳-𐖹𐖻𐖼𐲀-𐲲𐳀-𐳲𑢠-𑣟𖹀-𖹿𝐀-𝑔𝑖-𝒜𝒞𝒟𝒢𝒥𝒦𝒩-𝒬𝒮-𝒹𝒻𝒽-𝓃𝓅-𝔅𝔇-𝔊𝔍-𝔔𝔖-𝔜𝔞-𝔹𝔻-𝔾𝕀-𝕄𝕆𝕊-𝕐𝕒-𝚥𝚨-𝛀𝛂-𝛚𝛜-𝛺𝛼-𝜔𝜖-𝜴𝜶-𝝎𝝐-𝝮𝝰-𝞈𝞊-𝞨𝞪-𝟂𝟄-𝟋𝼀-𝼉𝼋-𝼞𝼥-𝼪𞤀-𞥃🄰-🅉🅐-🅩🅰-🆉])', '\\1', 1, 0, 'cs')
      , '([A-Za-zªµºÀ-ÖØ-öø-ƺƼ-ƿǄ-ʓʕ-ʸˀˁˠ-ˤͅͰ-ͳͶͷͺ-ͽͿΆΈ-ΊΌΎ-ΡΣ-ϵϷ-ҁҊ-ԯԱ-Ֆՠ-ֈႠ-ჅჇჍა-ჺჼ-ჿᎠ-Ᏽᏸ-ᏽᲀ-ᲈᲐ-ᲺᲽ-Ჿᴀ-ᶿḀ-ἕἘ-Ἕἠ-ὅὈ-Ὅὐ-ὗὙὛὝὟ-ώᾀ-ᾴᾶ-ᾼιῂ-ῄῆ-ῌῐ-ΐῖ-Ίῠ-Ῥῲ-ῴῶ-ῼⁱⁿₐ-ₜℂℇℊ-ℓℕℙ-ℝℤΩℨK-ℭℯ-ℴℹℼ-ℿⅅ-ⅉⅎⅠ-ⅿↃↄⒶ-ⓩⰀ-ⳤⳫ-ⳮⳲⳳⴀ-ⴥⴧⴭꙀ-ꙭꚀ-ꚝꜢ-ꞇꞋ-ꞎꞐ-ꟊꟐꟑꟓꟕ-ꟙꟲ-ꟶꟸ-ꟺꬰ-ꭚꭜ-ꭩꭰ-ꮿﬀ-ﬆﬓ-ﬗＡ-Ｚａ-ｚ𐐀-𐑏𐒰-𐓓𐓘-𐓻𐕰-𐕺𐕼-𐖊𐖌-𐖒𐖔𐖕𐖗-𐖡𐖣-𐖱𐖳-𐖹𐖻𐖼𐞀𐞃-𐞅𐞇-𐞰𐞲-𐞺𐲀-𐲲𐳀-𐳲𑢠-𑣟𖹀-𖹿𝐀-𝑔𝑖-𝒜𝒞𝒟𝒢𝒥𝒦𝒩-𝒬𝒮-𝒹𝒻𝒽-𝓃𝓅-𝔅𝔇-𝔊𝔍-𝔔𝔖-𝔜𝔞-𝔹𝔻-𝔾𝕀-𝕄𝕆𝕊-𝕐𝕒-𝚥𝚨-𝛀𝛂-𝛚𝛜-𝛺𝛼-𝜔𝜖-𝜴𝜶-𝝎𝝐-𝝮𝝰-𝞈𝞊-𝞨𝞪-𝟂𝟄-𝟋𝼀-𝼉𝼋-𝼞𝼥-𝼪𞀰-𞁭𞤀-𞥃🄰-🅉🅐-🅩🅰-🆉][''.:`¨\u00AD¯´·¸ʰ-ͯʹ͵ͺ΄΅·҃-҉ՙ՟֑-ׇֽֿׁׂׅׄ״\u0600-\u0605ؐ-ؚ\u061Cـً-ٰٟۖ-\u06DD۟-۪ۨ-ۭ\u070Fܑܰ-݊ަ-ް߫-ߵߺ߽ࠖ-࡙࠭-࡛࢈\u0890\u0891࢘-࢟ࣉ-ंऺ़ु-ै्॑-ॗॢॣॱঁ়ু-ৄ্ৢৣ৾ਁਂ਼ੁੂੇੈੋ-੍ੑੰੱੵઁં઼ુ-ૅેૈ્ૢૣૺ-૿ଁ଼ିୁ-ୄ୍୕ୖୢୣஂீ்ఀఄ఼ా-ీె-ైొ-్ౕౖౢౣಁ಼ಿೆೌ್ೢೣഀഁ഻഼ു-ൄ്ൢൣඁ්ි-ුූัิ-ฺๆ-๎ັິ-ຼໆ່-໎ཱ༹༘༙༵༷-ཾྀ-྄྆྇ྍ-ྗྙ-ྼ࿆ိ-ူဲ-့္်ွှၘၙၞ-ၠၱ-ၴႂႅႆႍႝჼ፝-፟ᜒ-᜔ᜲᜳᝒᝓᝲᝳ឴឵ិ-ួំ៉-៓ៗ៝᠋-᠏ᡃᢅᢆᢩᤠ-ᤢᤧᤨᤲ᤹-᤻ᨘᨗᨛᩖᩘ-ᩞ᩠ᩢᩥ-ᩬᩳ-᩿᩼ᪧ᪰-ᫎᬀ-ᬃ᬴ᬶ-ᬺᬼᭂ᭫-᭳ᮀᮁᮢ-ᮥᮨᮩ᮫-ᮭ᯦ᯨᯩᯭᯯ-ᯱᰬ-ᰳᰶ᰷ᱸ-ᱽ᳐-᳔᳒-᳢᳠-᳨᳭᳴᳸᳹ᴬ-ᵪᵸᶛ-᷿᾽᾿-῁῍-῏῝-῟῭-`´῾\u200B-\u200F‘’․‧\u202A-\u202E\u2060-\u2064\u2066-\u206Fⁱⁿₐ-ₜ⃐-⃰ⱼⱽ⳯-⳱ⵯ⵿ⷠ-ⷿⸯ々〪-〭〱-〵〻゙-ゞー-ヾꀕꓸ-ꓽꘌ꙯-꙲ꙴ-꙽ꙿꚜ-ꚟ꛰꛱꜀-꜡ꝰꞈ-꞊ꟲ-ꟴꟸꟹꠂ꠆ꠋꠥꠦ꠬꣄ꣅ꣠-꣱ꣿꤦ-꤭ꥇ-ꥑꦀ-ꦂ꦳ꦶ-ꦹꦼꦽꧏꧥꧦꨩ-ꨮꨱꨲꨵꨶꩃꩌꩰꩼꪰꪲ-ꪴꪷꪸꪾ꪿꫁ꫝꫬꫭꫳꫴ꫶꭛-ꭟꭩ-꭫ꯥꯨ꯭ﬞ﮲-﯂︀-️︓︠-︯﹒﹕\uFEFF＇．：＾｀ｰﾞﾟ￣\uFFF9-\uFFFB𐇽𐋠𐍶-𐍺𐞀-𐞅𐞇-𐞰𐞲-𐞺𐨁-𐨃𐨅𐨆𐨌-𐨏𐨸-𐨿𐨺𐫦𐫥𐴤-𐻽𐴧𐺫𐺬-𐻿𐽆-𐽐𐾂-𐾅𑀁𑀸-𑁆𑁰𑁳𑁴𑁿-𑂁𑂳-𑂶𑂺𑂹𑂽𑃂𑃍𑄀-𑄂𑄧-𑄫𑄭-𑅳𑄴𑆀𑆁𑆶-𑆾𑇉-𑇌𑇏𑈯-𑈱𑈴𑈶𑈷𑈾𑉁𑋟𑋣-𑋪𑌀𑌁𑌻𑌼𑍀𑍦-𑍬𑍰-𑍴𑐸-𑐿𑑂-𑑄𑑆𑑞𑒳-𑒸𑒺𑒿𑓀𑓃𑓂𑖲-𑖵𑖼𑖽𑗀𑖿𑗜𑗝𑘳-𑘺𑘽𑘿𑙀𑚫𑚭𑚰-𑚵𑚷𑜝-𑜟𑜢-𑜥𑜧-𑜫𑠯-𑠷𑠺𑠹𑤻𑤼𑥃𑤾𑧔-𑧗𑧚𑧛𑧠𑨁-𑨊𑨳-𑨸𑨻-𑨾𑩇𑩑-𑩖𑩙-𑩛𑪊-𑪖𑪘𑪙𑰰-𑰶𑰸-𑰽𑰿𑲒-𑲧𑲪-𑲰𑲲𑲳𑲵𑲶𑴱-𑴶𑴺𑴼𑴽𑴿-𑵅𑵇𑶐𑶑𑶕𑶗𑻳𑻴𑼀𑼁𑼶-𑼺𑽀𑽂𓐰-𓑀𓑇-𓑕𖫰-𖫴𖬰-𖬶𖭀-𖭃𖽏𖾏-𖾟𖿠𖿡𖿣𖿤𚿰-𚿳𚿵-𚿻𚿽𚿾𛲝𛲞𛲠-𛲣𜼀-𜼭𜼰-𜽆𝅧-𝅩𝅳-𝆂𝆅-𝆋𝆪-𝆭𝉂-𝉄𝨀-𝨶𝨻-𝩬𝩵𝪄𝪛-𝪟𝪡-𝪯𞀀-𞀆𞀈-𞀘𞀛-𞀡𞀣𞀤𞀦-𞀪𞀰-𞁭𞂏𞄰-𞄽𞊮𞋬-𞋯𞓫-𞣐𞓯-𞣖𞥄-𞥋🏻-🏿󠀁󠀠-󠁿󠄀-󠇯^]*)AB', '\\1ς', 1, 0, 'cs'), 'ABC', 'σ') END AS c1_region_2
FROM rowdiff_target_1
),
rowdiff_target AS (
SELECT
  1 AS present,
  c0_id AS v0_id,
  c1_region_2 AS v1_region,
  c2_status_1 AS v2_status,
  c3_price AS v3_price,
  c4_account_1 AS v4_account,
  c5_placed AS v5_placed,
  c6_total AS v6_total,
  c7_name AS v7_name,
  c8_odd_name AS v8_odd_name,
  c9_details AS v9_details,
  c0_id AS k0,
  c1_region_2 AS k1
FROM rowdiff_target_2
),
rowdiff_joined AS (
SELECT
  s.present IS NOT NULL AS in_source,
  t.present IS NOT NULL AS in_target,
  CASE WHEN s.present IS NULL THEN t.k0 ELSE s.k0 END AS k0,
  CASE WHEN s.present IS NULL THEN t.k1 ELSE s.k1 END AS k1,
  s.v2_status AS s2_status,
  t.v2_status AS t2_status,
  s.v3_price AS s3_price,
  t.v3_price AS t3_price,
  s.v4_account AS s4_account,
  t.v4_account AS t4_account,
  s.v5_placed AS s5_placed,
  t.v5_placed AS t5_placed,
  s.u5_placed AS su5_placed,
  s.v6_total AS s6_total,
  t.v6_total AS t6_total,
  s.v7_name AS s7_name,
  t.v7_name AS t7_name,
  s.v8_odd_name AS s8_odd_name,
  t.v8_odd_name AS t8_odd_name,
  s.v9_details AS s9_details,
  t.v9_details AS t9_details
FROM rowdiff_source AS s FULL JOIN rowdiff_target AS t
ON s.k0 IS NOT DISTINCT FROM t.k0 AND s.k1 IS NOT DISTINCT FROM t.k1
),
rowdiff_judged_1 AS (
SELECT
  *,
  DATE_PART(EPOCH_NANOSECOND, t5_placed) AS p5_placed_1,
  CAST(s6_total AS NUMBER(12,3)) AS p6_total_1_1,
  CAST(t6_total AS NUMBER(12,3)) AS p6_total_1_2
FROM rowdiff_joined
),
rowdiff_judged AS (
SELECT
  in_source,
  in_target,
  k0,
  k1,
  (in_source AND in_target AND (s2_status IS DISTINCT FROM t2_status)) AS d2_status,
  (in_source AND in_target AND CASE WHEN s3_price IS NULL OR t3_price IS NULL THEN s3_price IS NOT NULL OR t3_price IS NOT NULL
    WHEN (s3_price = t3_price
      OR CASE WHEN ABS(s3_price) < CAST('inf' AS FLOAT) AND ABS(t3_price) < CAST('inf' AS FLOAT) THEN CASE WHEN GREATEST(ABS(s3_price), ABS(t3_price)) < 1e290 THEN ABS(s3_price - t3_price) <= CAST('0.005' AS FLOAT) + LEAST(CAST('8.881784197001252e-16' AS FLOAT) * (CAST('0.005' AS FLOAT) + ABS(s3_price)), CAST('0.005' AS FLOAT) / 1000) ELSE ABS((s3_price / 1024) - (t3_price / 1024)) <= CAST('4.8828125e-06' AS FLOAT) + LEAST(CAST('8.881784197001252e-16' AS FLOAT) * (CAST('4.8828125e-06' AS FLOAT) + ABS((s3_price / 1024))), CAST('4.8828125e-06' AS FLOAT) / 1000) END END) THEN FALSE ELSE TRUE END) AS d3_price,
  (in_source AND in_target AND (s4_account IS DISTINCT FROM t4_account)) AS d4_account,
  (in_source AND in_target AND (CASE WHEN s5_placed IS NULL OR t5_placed IS NULL THEN s5_placed IS NOT NULL OR t5_placed IS NOT NULL
    WHEN s5_placed = TO_TIMESTAMP_NTZ((0) * 86400000000 + (((p5_placed_1 - MOD(MOD(p5_placed_1, 1000) + 1000, 1000)) - MOD(p5_placed_1 - MOD(MOD(p5_placed_1, 1000) + 1000, 1000), 1000)) / 1000), 6) AND CASE WHEN s5_placed IS NOT NULL THEN 0 END = MOD(MOD(DATE_PART(EPOCH_NANOSECOND, t5_placed), 1000) + 1000, 1000) THEN FALSE ELSE TRUE END OR su5_placed IS NOT NULL)) AS d5_placed,
  (in_source AND in_target AND NOT COALESCE(s6_total IS NOT NULL AND t6_total IS NOT NULL AND (s6_total = t6_total
      OR ABS(p6_total_1_1 - p6_total_1_2) <= 0 + CAST('0.01' AS NUMBER(2,2)) * ABS(p6_total_1_1)), FALSE)) AS d6_total,
  (in_source AND in_target AND CASE WHEN s7_name IS NULL OR t7_name IS NULL THEN s7_name IS NOT NULL OR t7_name IS NOT NULL
    WHEN (s7_name = t7_name OR EDITDISTANCE(s7_name, t7_name, 2) <= 1) THEN FALSE ELSE TRUE END) AS d7_name,
  (in_source AND in_target AND CASE WHEN s8_odd_name IS NULL OR t8_odd_name IS NULL THEN s8_odd_name IS NOT NULL OR t8_odd_name IS NOT NULL
    WHEN CAST(CONVERT_TIMEZONE('UTC', CAST(s8_odd_name AS TIMESTAMP_TZ(9))) AS TIMESTAMP_NTZ(9)) = CAST(CONVERT_TIMEZONE('UTC', CAST(t8_odd_name AS TIMESTAMP_TZ(9))) AS TIMESTAMP_NTZ(9)) THEN FALSE ELSE TRUE END) AS d8_odd_name,
  (in_source AND in_target AND ((s9_details IS DISTINCT FROM t9_details) AND NOT COALESCE(LENGTH(s9_details) = LENGTH(t9_details) AND TRY_PARSE_JSON(s9_details) = TRY_PARSE_JSON(t9_details), FALSE))) AS d9_details
FROM rowdiff_judged_1
)
SELECT
  COUNT(*) AS all_rows,
  COUNT(CASE WHEN NOT in_source THEN 1 END) AS added,
  COUNT(CASE WHEN NOT in_target THEN 1 END) AS removed,
  COUNT(CASE WHEN (d2_status OR d3_price OR d4_account OR d5_placed OR d6_total OR d7_name OR d8_odd_name OR d9_details) THEN 1 END) AS changed,
  COUNT(CASE WHEN d2_status THEN 1 END) AS d2_status_count,
  COUNT(CASE WHEN d3_price THEN 1 END) AS d3_price_count,
  COUNT(CASE WHEN d4_account THEN 1 END) AS d4_account_count,
  COUNT(CASE WHEN d5_placed THEN 1 END) AS d5_placed_count,
  COUNT(CASE WHEN d6_total THEN 1 END) AS d6_total_count,
  COUNT(CASE WHEN d7_name THEN 1 END) AS d7_name_count,
  COUNT(CASE WHEN d8_odd_name THEN 1 END) AS d8_odd_name_count,
  COUNT(CASE WHEN d9_details THEN 1 END) AS d9_details_count
FROM rowdiff_judged;

-- ...
rowdiff_joined AS (
SELECT
  s.present IS NOT NULL AS in_source,
  t.present IS NOT NULL AS in_target,
  CASE WHEN s.present IS NULL THEN t.k0 ELSE s.k0 END AS k0,
  CASE WHEN s.present IS NULL THEN t.k1 ELSE s.k1 END AS k1,
  s.v0_id AS s0_id,
  t.v0_id AS t0_id,
  s.v1_region AS s1_region,
  t.v1_region AS t1_region,
  s.v2_status AS s2_status,
  t.v2_status AS t2_status,
  s.v3_price AS s3_price,
  t.v3_price AS t3_price,
  s.v4_account AS s4_account,
  t.v4_account AS t4_account,
  s.v5_placed AS s5_placed,
  t.v5_placed AS t5_placed,
  s.u5_placed AS su5_placed,
  s.v6_total AS s6_total,
  t.v6_total AS t6_total,
  s.v7_name AS s7_name,
  t.v7_name AS t7_name,
  s.v8_odd_name AS s8_odd_name,
  t.v8_odd_name AS t8_odd_name,
  s.v9_details AS s9_details,
  t.v9_details AS t9_details
FROM rowdiff_source AS s FULL JOIN rowdiff_target AS t
ON s.k0 IS NOT DISTINCT FROM t.k0 AND s.k1 IS NOT DISTINCT FROM t.k1
)
rowdiff_judged AS (
SELECT
  in_source,
  in_target,
  k0,
  k1,
  s0_id,
  t0_id,
  s1_region,
  t1_region,
  s2_status,
  t2_status,
  (in_source AND in_target AND (s2_status IS DISTINCT FROM t2_status)) AS d2_status,
  s3_price,
  t3_price,
  (in_source AND in_target AND CASE WHEN s3_price IS NULL OR t3_price IS NULL THEN s3_price IS NOT NULL OR t3_price IS NOT NULL
    WHEN (s3_price = t3_price
      OR CASE WHEN ABS(s3_price) < CAST('inf' AS FLOAT) AND ABS(t3_price) < CAST('inf' AS FLOAT) THEN CASE WHEN GREATEST(ABS(s3_price), ABS(t3_price)) < 1e290 THEN ABS(s3_price - t3_price) <= CAST('0.005' AS FLOAT) + LEAST(CAST('8.881784197001252e-16' AS FLOAT) * (CAST('0.005' AS FLOAT) + ABS(s3_price)), CAST('0.005' AS FLOAT) / 1000) ELSE ABS((s3_price / 1024) - (t3_price / 1024)) <= CAST('4.8828125e-06' AS FLOAT) + LEAST(CAST('8.881784197001252e-16' AS FLOAT) * (CAST('4.8828125e-06' AS FLOAT) + ABS((s3_price / 1024))), CAST('4.8828125e-06' AS FLOAT) / 1000) END END) THEN FALSE ELSE TRUE END) AS d3_price,
  s4_account,
  t4_account,
  (in_source AND in_target AND (s4_account IS DISTINCT FROM t4_account)) AS d4_account,
  su5_placed,
  s5_placed,
  t5_placed,
  (in_source AND in_target AND (CASE WHEN s5_placed IS NULL OR t5_placed IS NULL THEN s5_placed IS NOT NULL OR t5_placed IS NOT NULL
    WHEN s5_placed = TO_TIMESTAMP_NTZ((0) * 86400000000 + (((p5_placed_1 - MOD(MOD(p5_placed_1, 1000) + 1000, 1000)) - MOD(p5_placed_1 - MOD(MOD(p5_placed_1, 1000) + 1000, 1000), 1000)) / 1000), 6) AND CASE WHEN s5_placed IS NOT NULL THEN 0 END = MOD(MOD(DATE_PART(EPOCH_NANOSECOND, t5_placed), 1000) + 1000, 1000) THEN FALSE ELSE TRUE END OR su5_placed IS NOT NULL)) AS d5_placed,
  s6_total,
  t6_total,
  (in_source AND in_target AND NOT COALESCE(s6_total IS NOT NULL AND t6_total IS NOT NULL AND (s6_total = t6_total
      OR ABS(p6_total_1_1 - p6_total_1_2) <= 0 + CAST('0.01' AS NUMBER(2,2)) * ABS(p6_total_1_1)), FALSE)) AS d6_total,
  s7_name,
  t7_name,
  (in_source AND in_target AND CASE WHEN s7_name IS NULL OR t7_name IS NULL THEN s7_name IS NOT NULL OR t7_name IS NOT NULL
    WHEN (s7_name = t7_name OR EDITDISTANCE(s7_name, t7_name, 2) <= 1) THEN FALSE ELSE TRUE END) AS d7_name,
  s8_odd_name,
  t8_odd_name,
  (in_source AND in_target AND CASE WHEN s8_odd_name IS NULL OR t8_odd_name IS NULL THEN s8_odd_name IS NOT NULL OR t8_odd_name IS NOT NULL
    WHEN CAST(CONVERT_TIMEZONE('UTC', CAST(s8_odd_name AS TIMESTAMP_TZ(9))) AS TIMESTAMP_NTZ(9)) = CAST(CONVERT_TIMEZONE('UTC', CAST(t8_odd_name AS TIMESTAMP_TZ(9))) AS TIMESTAMP_NTZ(9)) THEN FALSE ELSE TRUE END) AS d8_odd_name,
  s9_details,
  t9_details,
  (in_source AND in_target AND ((s9_details IS DISTINCT FROM t9_details) AND NOT COALESCE(LENGTH(s9_details) = LENGTH(t9_details) AND TRY_PARSE_JSON(s9_details) = TRY_PARSE_JSON(t9_details), FALSE))) AS d9_details
FROM rowdiff_judged_1
)
SELECT
  CASE WHEN in_source THEN 1 ELSE 0 END AS in_source_bit,
  CASE WHEN in_target THEN 1 ELSE 0 END AS in_target_bit,
  CASE WHEN d2_status THEN 1 ELSE 0 END AS d2_status_bit,
  CASE WHEN d3_price THEN 1 ELSE 0 END AS d3_price_bit,
  CASE WHEN d4_account THEN 1 ELSE 0 END AS d4_account_bit,
  CASE WHEN d5_placed THEN 1 ELSE 0 END AS d5_placed_bit,
  CASE WHEN d6_total THEN 1 ELSE 0 END AS d6_total_bit,
  CASE WHEN d7_name THEN 1 ELSE 0 END AS d7_name_bit,
  CASE WHEN d8_odd_name THEN 1 ELSE 0 END AS d8_odd_name_bit,
  CASE WHEN d9_details THEN 1 ELSE 0 END AS d9_details_bit,
  s0_id,
  t0_id,
  s1_region,
  t1_region,
  s2_status,
  t2_status,
  s3_price,
  t3_price,
  s4_account,
  t4_account,
  s5_placed,
  t5_placed,
  s6_total,
  t6_total,
  s7_name,
  t7_name,
  s8_odd_name,
  t8_odd_name,
  s9_details,
  t9_details,
  su5_placed
FROM rowdiff_judged
WHERE NOT in_source OR NOT in_target OR (d2_status OR d3_price OR d4_account OR d5_placed OR d6_total OR d7_name OR d8_odd_name OR d9_details)
ORDER BY k0 NULLS FIRST, k1 NULLS FIRST
LIMIT 10

-- ...
rowdiff_source AS (
SELECT
  1 AS present,
  c0_id AS v0_id,
  c1_region_2 AS v1_region,
  c2_status_2 AS v2_status,
  c3_price_2 AS v3_price,
  c4_account_2 AS v4_account,
  CASE WHEN c5_placed_9 IS NULL THEN c5_placed END AS u5_placed,
  c5_placed_9 AS v5_placed,
  c6_total AS v6_total,
  c7_name AS v7_name,
  c8_odd_name AS v8_odd_name,
  c9_details AS v9_details,
  (c3_price_1 IS NOT NULL AND c3_price_2 IS NULL) AS lost0_price,
  (c5_placed IS NOT NULL AND c5_placed_9 IS NULL) AS lost1_placed,
  c0_id AS k0,
  c1_region_2 AS k1
FROM rowdiff_source_9
)
SELECT
  COUNT(CASE WHEN lost0_price THEN 1 END) AS lost0_price_count,
  COUNT(CASE WHEN lost1_placed THEN 1 END) AS lost1_placed_count
FROM rowdiff_source

-- ...
rowdiff_repeated AS (
SELECT
  k0,
  k1
FROM rowdiff_source
GROUP BY k0, k1
HAVING COUNT(*) > 1
)
SELECT COUNT(*) AS repeated_keys
FROM rowdiff_repeated

-- ...
rowdiff_repeated AS (
SELECT
  k0,
  k1
FROM rowdiff_target
GROUP BY k0, k1
HAVING COUNT(*) > 1
)
SELECT
  r.v0_id,
  r.v1_region
FROM rowdiff_target AS r JOIN rowdiff_repeated AS g ON r.k0 IS NOT DISTINCT FROM g.k0 AND r.k1 IS NOT DISTINCT FROM g.k1
ORDER BY r.k0 NULLS FIRST, r.k1 NULLS FIRST
LIMIT 1

-- ...
rowdiff_joined AS (
SELECT
  s.present IS NOT NULL AS in_source,
  t.present IS NOT NULL AS in_target,
  CASE WHEN s.present IS NULL THEN t.k0 ELSE s.k0 END AS k0,
  CASE WHEN s.present IS NULL THEN t.k1 ELSE s.k1 END AS k1,
  s.v2_status AS s2_status,
  t.v2_status AS t2_status,
  s.v3_price AS s3_price,
  t.v3_price AS t3_price,
  s.v4_account AS s4_account,
  t.v4_account AS t4_account,
  s.v5_placed AS s5_placed,
  t.v5_placed AS t5_placed,
  s.u5_placed AS su5_placed,
  s.v6_total AS s6_total,
  t.v6_total AS t6_total,
  s.v7_name AS s7_name,
  t.v7_name AS t7_name,
  s.v8_odd_name AS s8_odd_name,
  t.v8_odd_name AS t8_odd_name,
  s.v9_details AS s9_details,
  t.v9_details AS t9_details
FROM rowdiff_source AS s JOIN rowdiff_target AS t
ON s.k0 IS NOT DISTINCT FROM t.k0 AND s.k1 IS NOT DISTINCT FROM t.k1
)
rowdiff_judged AS (
SELECT
  in_source,
  in_target,
  k0,
  k1,
  s2_status,
  t2_status,
  (in_source AND in_target AND (s2_status IS DISTINCT FROM t2_status)) AS d2_status,
  (in_source AND in_target AND CASE WHEN s3_price IS NULL OR t3_price IS NULL THEN s3_price IS NOT NULL OR t3_price IS NOT NULL
    WHEN (s3_price = t3_price
      OR CASE WHEN ABS(s3_price) < CAST('inf' AS FLOAT) AND ABS(t3_price) < CAST('inf' AS FLOAT) THEN CASE WHEN GREATEST(ABS(s3_price), ABS(t3_price)) < 1e290 THEN ABS(s3_price - t3_price) <= CAST('0.005' AS FLOAT) + LEAST(CAST('8.881784197001252e-16' AS FLOAT) * (CAST('0.005' AS FLOAT) + ABS(s3_price)), CAST('0.005' AS FLOAT) / 1000) ELSE ABS((s3_price / 1024) - (t3_price / 1024)) <= CAST('4.8828125e-06' AS FLOAT) + LEAST(CAST('8.881784197001252e-16' AS FLOAT) * (CAST('4.8828125e-06' AS FLOAT) + ABS((s3_price / 1024))), CAST('4.8828125e-06' AS FLOAT) / 1000) END END) THEN FALSE ELSE TRUE END) AS d3_price,
  (in_source AND in_target AND (s4_account IS DISTINCT FROM t4_account)) AS d4_account,
  (in_source AND in_target AND (CASE WHEN s5_placed IS NULL OR t5_placed IS NULL THEN s5_placed IS NOT NULL OR t5_placed IS NOT NULL
    WHEN s5_placed = TO_TIMESTAMP_NTZ((0) * 86400000000 + (((p5_placed_1 - MOD(MOD(p5_placed_1, 1000) + 1000, 1000)) - MOD(p5_placed_1 - MOD(MOD(p5_placed_1, 1000) + 1000, 1000), 1000)) / 1000), 6) AND CASE WHEN s5_placed IS NOT NULL THEN 0 END = MOD(MOD(DATE_PART(EPOCH_NANOSECOND, t5_placed), 1000) + 1000, 1000) THEN FALSE ELSE TRUE END OR su5_placed IS NOT NULL)) AS d5_placed,
  (in_source AND in_target AND NOT COALESCE(s6_total IS NOT NULL AND t6_total IS NOT NULL AND (s6_total = t6_total
      OR ABS(p6_total_1_1 - p6_total_1_2) <= 0 + CAST('0.01' AS NUMBER(2,2)) * ABS(p6_total_1_1)), FALSE)) AS d6_total,
  s7_name,
  t7_name,
  (in_source AND in_target AND CASE WHEN s7_name IS NULL OR t7_name IS NULL THEN s7_name IS NOT NULL OR t7_name IS NOT NULL
    WHEN (s7_name = t7_name OR EDITDISTANCE(s7_name, t7_name, 2) <= 1) THEN FALSE ELSE TRUE END) AS d7_name,
  (in_source AND in_target AND CASE WHEN s8_odd_name IS NULL OR t8_odd_name IS NULL THEN s8_odd_name IS NOT NULL OR t8_odd_name IS NOT NULL
    WHEN CAST(CONVERT_TIMEZONE('UTC', CAST(s8_odd_name AS TIMESTAMP_TZ(9))) AS TIMESTAMP_NTZ(9)) = CAST(CONVERT_TIMEZONE('UTC', CAST(t8_odd_name AS TIMESTAMP_TZ(9))) AS TIMESTAMP_NTZ(9)) THEN FALSE ELSE TRUE END) AS d8_odd_name,
  s9_details,
  t9_details,
  (in_source AND in_target AND ((s9_details IS DISTINCT FROM t9_details) AND NOT COALESCE(LENGTH(s9_details) = LENGTH(t9_details) AND TRY_PARSE_JSON(s9_details) = TRY_PARSE_JSON(t9_details), FALSE))) AS d9_details
FROM rowdiff_judged_1
)
rowdiff_values AS (
SELECT
  place,
  CASE place WHEN 2 THEN CASE WHEN s2_status IN ('a\\b', 'new') THEN NULL ELSE s2_status END WHEN 7 THEN s7_name WHEN 9 THEN s9_details END AS source_value,
  CASE place WHEN 2 THEN t2_status WHEN 7 THEN t7_name WHEN 9 THEN t9_details END AS target_value
FROM rowdiff_judged CROSS JOIN (SELECT 2 AS place UNION ALL SELECT 7 AS place UNION ALL SELECT 9 AS place) AS places
WHERE ABS(MOD(HASH(k0, k1), 1000000)) < 500000
)
rowdiff_counted AS (
SELECT
  place,
  source_value,
  target_value,
  SUM(COUNT(*)) OVER (PARTITION BY place, source_value) AS all_rows,
  COUNT(*) AS agreeing_rows
FROM rowdiff_values
WHERE source_value IS NOT NULL
GROUP BY place, source_value, target_value
)
SELECT *
FROM rowdiff_counted
WHERE source_value <> target_value AND agreeing_rows >= 5 AND 2 * agreeing_rows > all_rows
