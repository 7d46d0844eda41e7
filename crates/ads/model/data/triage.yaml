# How people ask for things, in English and Chinese. TRIAGE.yaml in a knowledge base adds to any list here.
#
# A phrase is a row of slots, and ignores case and punctuation within words:
#   a|b|c-d    any one of these; `-` joins the words of one choice      word*   any ending
#   slot?      optional                                                 @name   a phrase of that list under `words`
#   .. ... ....   up to 3, 6 or 20 words more, within the clause        ^ $ ,   a clause's start, end and punctuation
#   [ ]        the part that counts, or is blanked out                  <quoted> <address>   a quotation, a web address

levels: {t4_areas: 3, t5_areas: 4, t6_sources: 3}

words:
  the: [the|this|that|these|those|my|our|their|your|his|her|its|a|an]
  account:
    - account|accounts|google-ads|adwords|ppc|sem|paid-search|mcc|ad-spend
    - 账户|账号|帐户|帐号|賬戶|帳戶|帳號|广告户|这个户|谷歌广告|投放
  whole:
    - full|whole|entire|complete|overall|thorough*|comprehensive*|holistic|top-to-bottom|end-to-end|in-depth|a-to-z
    - 全面|整体|整个|全盘|彻底|系统性|系统地|全方位|从头到尾|里里外外|深度|完整
  examine:
    - review*|check*|analy*|assess*|evaluat*|examin*|inspect*|diagnos*|scan|look-at|look-over|look-through|look-into
    - go|going|comb|dig|run through|over|into
    - 检查|审查|审核|审视|审一|分析|评估|排查|梳理|盘点|盘一|过一遍|过一下|过下|看看|看一下|看下|看一遍|查一遍|查一下|查查|检视|檢查|捋
  change:
    - fix*|improv*|optimi*|rework*|redo|revamp*|overhaul*|rebuild*|refresh*|updat*|tun*|tweak*|adjust*|change|tighten*|sort-out
    - raise|lower|increase|decrease|reduce|cut|boost|set|add|pause|remove|exclude|split|merge|restructur*|reorgani*|rethink
    - clean*|tidy|revise|redesign|switch|expand|narrow|should
    - 优化|優化|调整|調整|改|调|重做|重构|整改|提高|降低|提升|加|暂停|拆|合并|清理|整理|修|设置|排除|该不该|要不要
  write:
    - write|rewrite|draft|create|generate|compose|craft|suggest|propose|brainstorm|come-up-with|give-me|need|want|make|think-of
    - shorten|reword|rephrase|polish|translate|punch-up|trim|tighten|knock-out|whip-up|ideas-for
    - 写|寫|撰|拟|起草|生成|想几|想一|想个|来几|来一|来个|出几|出一|给我|润色|改写|缩短|翻译|编|起几|起个|改短|精简
  send:
    - write|draft|create|generate|prepare|produce|make|build|send|do|run|need|want|give-me|put-together|compile
    - 写|寫|生成|出|做|准备|整理|制作|给我|来
  lines:
    - headline*|description*|ad-copy|ad-text*|copy|rsa|rsas|tagline*|slogan*|sitelink*|callout*|cta|ctas|call-to-action|wording|ad-variation*|creative*
    - 标题|標題|文案|描述|广告语|廣告語|广告词|广告文字|广告文本|创意|素材|附加链接|宣传语|广告内容
  ad: [ad|ads|advert|adverts|advertisement*|广告|廣告, "@lines"]
  terms:
    - keyword*|kw|kws|key-word*|search-term*|search-quer*|queries|negative*|negs|match-type*|sqr|n-gram*|searches|terms
    - 关键词|关键字|關鍵字|關鍵詞|搜索词|搜索字词|搜尋字詞|否定词|否词|否定|匹配方式|匹配类型|长尾词|词表|拓词|加词|选词|废词|垃圾词
  page:
    - landing-page*|lander*|lp|lps|page|pages|homepage|final-url*|url|destination|<address>
    - 落地页|落地頁|着陆页|到达页|到達網頁|登陆页|页面|网页|首页|详情页|产品页|承接页
  metric:
    - cpa|cpc|cpl|cpm|ctr|cvr|roas|roi|cost*|spend*|spent|clicks|impression*|conversion*|leads|sales|revenue|traffic|performance|results
    - quality-score|budget|bid|position
    - 花费|消耗|成本|费用|点击|展示|曝光|转化|轉化|单价|询盘|线索|订单|流量|效果|质量得分|预算|出价
  moved:
    - jump*|spik*|ris*|rose|up|down|drop*|fell|fall*|doubl*|tripl*|halv*|increas*|decreas*|chang*|surg*|tank*|plummet*|climb*
    - dip*|declin*|higher|lower|worse|soar*|shot|crash*|skyrocket*|expensive|high|low
    - 涨|升|高|降|跌|掉|低|翻倍|变|增|少|波动|下滑|飙|贵
  wrong:
    - disapprov*|rejected|not-approved|flagged|limited-by-policy|thin|poor|weak
    - 被拒|拒登|拒批|未通过|没通过|不通过|没过审|未获批|驳回|受限|太单薄
  firm:
    - firm*|service*|compan*|practice*|software|tool*|business*|consultanc*|agency|client|course*|training|platform*|product*|offer*
    - 公司|事务所|服务|业务|软件|行业|机构|课程|产品|工具|套餐|中心|客户
  place:
    - market|markets|country|countries|region*|territor*|geo|geos|city|cities|overseas|abroad|vertical*|niche
    - 市场|市場|国家|地区|海外|区域|赛道
  # The names of the workspace's markets are added to these.
  country:
    - germany|france|spain|italy|netherlands|poland|sweden|europe|asia|africa|america|latam|brazil|mexico|india|china|korea
    - singapore|thailand|vietnam|indonesia|malaysia|turkey|egypt|german|french|spanish|european|korean
    - 德国|法国|西班牙|意大利|欧洲|欧美|北美|拉美|东南亚|非洲|巴西|墨西哥|印度|韩国|新加坡|泰国|越南|印尼|马来西亚|土耳其|埃及
  line: [business|product|service line*|range|categor*|unit, line-of-business|brand|业务|業務|产品线|品类|品牌]
  next:
    - $
    - and|then|plus|also @change|@examine|@write|audit|plan|do|run
    - 并|再|然后|顺便|同时
  not: [don't|dont|do-not|no-need-to|no-need-for|not|no|without|skip|never-mind|不用|不要|不需要|无需|不必|别|不做|不是|不走]

# Words that ask for the three stages at any level.
explicit: [dudufu|three-stage*|3-stage*|都督府|三阶段|三階段|3阶段]

# What the task says not to do. Blanked out first.
declined:
  - "@not use|using|run|do|need|want|用|走|做|启动? @the|any? full|whole|全面|完整? audit*|dudufu|three-stage*|审计|都督府|三阶段|复盘"
  - don't|dont|do-not|without touch*|chang*|alter* [ ... ] $|but|just
  - leave [ ... ] alone|as-is|untouched
  - 不要|不用|别|先不 动|改|碰|调 [ ... ] $
  - ^ [ ... ] 先? 不要|不用|别|不 动|碰|用管 $
  - three|3 stage .. filter*|filtration|purifier*|charger*|pump*|compressor*|blower*|ladder*

# Words that only look like a request: a client's trade, a campaign's name, something done in the past.
ignore:
  - tax|financial|energy|security|safety|seo|statutory|internal|external|soc|iso|irs|vat|payroll|hr|accounting|cyber*|home|site|website|free [ audit* ]
  - "[ audit|audits|auditing ] @firm|log|logs|trail|page|landing|keyword|ad-group|campaign $|for|and|in|on|last|this|yesterday|spend|spent|cost|get|do|did|is|was|has|have|that|with"
  - "@the|for|an .. [ audit|auditing ] @firm|log|logs|trail|page|landing|keyword|ad-group|campaign"
  - auditor*|auditorium*|audition*|审计师|审计员|审计日志|审计局
  - last|previous|earlier|recent|since-the|from-the|after-the|上次|之前|上回 week's|month's|的? [ audit|审计|诊断 ]
  - 财务|税务|安全|能源|内部|年报|工程 [ 审计 ]
  - "[ 审计|體檢|体检|诊断|冷启动|出海 ] @firm|仪|试剂|广告系列|广告组|这个词|的标题|的文案|的广告|的关键词"
  - 健康|入职|儿童|汽车|医疗 [ 体检|诊断 ]
  - "[ launch|health-check|cold-start ] campaign|ad-group|offer|sale|event|party|discount|price|date|day|promo*|package*|clinic*|page spend|spent|cost|get|do|did|is|was|has|have|perform*|$|last|this|yesterday"
  - since|after|before|at|post|when-did-we|when-did-the|when-was-the the|we|our? [ launch|launching ]
  - ^ [ launch ] ad-group|offer*|sale|event|party|discount|date|day|week|month|promo*|page|report|metrics|@lines|@metric
  - ^ [ launch ] campaign's|campaign @metric|@lines|@terms
  - "[ launch ] @the .. audit|check|review|report|analysis|scan|experiment $|of|on|for"
  - "[ launch ] @the paused"
  - google [ ads ]
  - "[ ad|ads ] group*|account*|spend|manager|editor|schedul*|rank|budget*|data|api"
  - "[ 广告|廣告 ] 组|系列|账户|账号|费|计划|预算|数据|后台|投放|花"
  - 谷歌|google [ 广告 ]
  - "[ target|targets ] cpa|roas|keyword*"
  - "[ targeting ] @the? keyword*|<quoted>"
  - "[ copy ] @the|over|it|them"
  - in [ terms ] of
  - device|spend|cost|traffic|click|conversion|revenue [ split ] $|by|between|across

# What an ad or keyword is about is not what the task asks for.
subjects:
  - "@write ... @ad for|about|promoting|announcing|advertising|on|that|to|around|using|based|mentioning|targeting|aimed|with [ .... ] @next"
  - ^ some|a-few|three|five|new? @lines ideas|options? for|about [ .... ] @next
  - 给|为|针对|围绕|根据|按照|结合 [ .... ] @write .. @ad
  - 写|寫|撰写|生成 [ .... ] 的 @ad
  - keyword*|negative* ideas? for|about @the [ ... ] @firm

# A country's name that names no market.
not_markets:
  - japanese|arabic|arab|middle-eastern|british|canadian|australian restaurant*|food|cuisine|lesson*|class*|course*|tutor*|car|cars|knife|knives|maple*|knotweed|garden*|whisk*|tea|coffee|bakery|grill|perfume*|school*|teacher*|steakhouse*|massage|import*|auto
  - japanese|british|canadian|australian|arab|saudi|emirati expat*|tourist*|visitor*|speaker*|speaking|communit*
  - gulf coast|shores|breeze|stream|of-mexico
  - new mexico
  - brazil nut*
  - 西班牙|巴西|韩国|法国|墨西哥 语|料理|餐厅|烤肉|留学|旅游|代购
  - tours|trips|flights|holidays|travel|vacations to|in|of ..  $|for|and
  - 日本|日语|阿拉伯|阿语 料理|餐厅|培训|课程|班|留学|旅游|代购|数字|语培训|语课
  - 今|昨|每|当|次|节假|明 [ 日本 ]

# In a launch, the place that the business starts from.
home_markets:
  - from|beyond|outside|besides|already-in|existing|current the|our? [ .. ] to|into|for|in|$|campaign*|and
  - adapt*|locali*|port|translate|copy|clone|take|bring|move|replicate @the [ .. ] campaign*|ads|account|business
  - 从|把|将 [ .. ] 的|扩|拓|搬|复制|广告

# The kinds of source that T6 checks against each other.
sources:
  web:
    - web|online|internet|external*|benchmark*|industry|tavily|google-it|public|published|market-data|outside
    - 外部|网上|网络|联网|全网|互联网|行业|公开|网页搜索|外网|搜一下|上网
  knowledge:
    - knowledge-base|knowledgebase|kb|wiki|playbook*|notes|docs|documentation|documents|learnings|sop|sops
    - 知识库|知識庫|文档|笔记|手册|资料库|内部资料|经验库|沉淀
  account:
    - account|accounts|api|export*|actual*|first-party
    - our|live|real|own|campaign|performance|ads .. data|numbers|figures|results|metrics|stats|performance
    - 账户|账号|帐户|帳戶|后台|报表|实际|投放数据|我们的数据|广告数据|自己的数据

areas:
  structure:
    - structur*|restructur*|reorgani*|consolidat*|architecture|skag*|naming|regroup*|hierarchy
    - split*|merg*|organi*|combin*|break-up|break-out|rebuild*|layout .. campaign*|ad-group*|groups
    - campaign|campaigns|account|group layout|setup|organi*|split*
    - "[ ad-groups ] ,|and"
    - ",|and the|our? [ ad-groups ]"
    - 结构|結構|架构|分组|层级|重组
    - 拆|合并|划分 .. 系列|广告组|计划
    - 系列|组|计划 拆分|合并|划分
  keywords: ["@terms"]
  copy: ["@ad", messaging|assets|extensions]
  landing_pages: ["@page", website|网站|官网]
  bidding:
    - bid|bids|bidding|budget*|tcpa|troas|pacing|max-cpc|spend-cap*|maximi*
    - 出价|出價|竞价|预算|預算|调价
  audiences:
    - audience*|targeting|remarketing|retargeting|demographic*|geo|geos|geotargeting|locations|location-setting*|devices|schedul*|daypart*|placements|customer-match|who-we-target
    - 受众|受眾|人群|定向|地域|再营销|时段|设备|地理位置|投放地区|投放时间
  measurement:
    - tracking|measurement|attribution|ga4|analytics|gtm|tag|tags|tagging|pixel*|utm*|consent-mode
    - conversion|conversions action*|goal*|setup|set-up|import*|setting*
    - enhanced|offline conversion*
    - 追踪|追蹤|跟踪|归因|埋点|衡量|监测|回传|转化设置|转化目标|转化代码|转化操作
  compliance:
    - complian*|comply|complies|policy|policies|legal*|trademark*|regulat*|disapprov*|prohibited|restricted
    - 合规|合規|政策|违规|违禁|法规|法律|商标|拒登|被拒|广告法
  market_research:
    - competitor*|competition|competitive|rival*|benchmark*|demand|seasonality|auction-insights
    - market|industry research|analysis|size|trend*|landscape|average*
    - research .. market*
    - 竞品|競品|竞争|对手|同行|调研|市场研究|市场分析|市场规模|市场需求|行业基准|行业趋势|行业平均

jobs:
  audit:
    - audit|audits|auditing|audited|审计|審計|稽核
    - health-check*|healthcheck*|check-up|checkup|teardown|tear-down|体检|體檢|健检|健康检查|健康度|把脉|把把脉
    - "@account review|diagnos*|assessment|health|deep-dive|once-over|诊断|診斷"
    - "@examine|deep-dive|once-over ... @whole .. @account"
    - "@whole .. @examine|look|deep-dive|once-over|diagnosis|诊断 ... @account|everything|all-of-it"
    - "@examine .. @account|everything from? @whole"
    - "@account ... ,? .. @whole .. @examine|look|诊断"
    - "@whole .. @account .. @examine|诊断"
    - 全面|整体|全盘|彻底|全方位 .. 检查|审查|诊断|排查|评估 一下|一遍? $
    - review|analy*|assess|evaluate|diagnose|examine|inspect|go-through|go-over|look-over|deep-dive-into|deep-dive-on @the new? client's? google-ads|ads|ppc? account @next|and|for|to
    - 诊断|診斷|审查|审核|评估|检查|分析|排查|盘点 ... 账户|账号|帐户|帳戶 $|的问题|并|看
    - wrong|broken|problems|issues|leaking|bleeding|wasting|waste|wasted ... @the .. account
    - "@the account ... wasting|bleeding|leaking|a-mess|underperforming"
    - 账户|账号|帐户 .. 什么问题|哪些问题|啥问题|哪里有问题|问题在哪|哪里浪费|毛病
    - ^ please|can-you|could-you? check|look-at|look-over|scan @the google-ads|ads|ppc? account please|for-me? $
    - find|spot|identify|show|show-me|look-for|hunt-for|cut|stop any|the|my|our? wasted|wasteful ad? spend|spending|money|budget $
    - find|spot|identify|look-for any|the? waste $
    - where am|are i|we wasting|losing|leaking @the? money|spend|budget $
    - 看看|看一下|看下|查一下|查查 我的|我们的|这个? 账户|账号|帐户 $
    - 找|找出|查找|找一下|找找 浪费 的? 花费|钱|预算|支出|广告费? $
    - 钱|预算|广告费 都? 浪费 在 哪
    - inherit*|took-over|taken-over|taking-over|接手|接管|接了 ... @account
  strategy_review:
    - strategy|strategic|quarterly|annual|yearly|year-end|half-year|mid-year|q1|q2|q3|q4|h1|h2 business|performance|account|ppc? review*|retro*|assessment|rethink|recap
    - qbr|post-mortem|postmortem|retrospective
    - review*|rethink*|reassess*|revisit*|re-evaluat*|reevaluat*|evaluat*|assess*|reconsider*|look-back|take-stock ... our|overall|ppc|search|ads|account|advertising|marketing|s|the|q1|q2|q3|q4|year|quarter strategy|approach|direction
    - is our .. strategy|approach ... right|working|sound|sense
    - review*|look-back|reflect .. the|this|last|past year|quarter|half $|and
    - 策略|战略|戰略|季度|年度|半年|全年|年终|整体|全面|投放|账户|项目|大促|q1|q2|q3|q4 .. 复盘|復盤|覆盤|回顾|检讨
    - 复盘|復盤|覆盤|回顾|重新审视|重新评估|反思 ... 策略|战略|季度|年度|半年|全年|今年|去年|整体|投放|账户|打法|q1|q2|q3|q4
    - 评估|审视|评审|审查 .. 投放策略|整体策略|广告策略|推广策略|战略
    - 投放策略|整体策略|广告策略|战略 .. 评估|审视|评审|审查
    - 做 .. 复盘 $
  launch:
    - cold-start*|go-to-market|market-entry|greenfield|冷启动|冷啟動|冷启|出海|开荒|进军|進軍
    - launch|launching|relaunch* .... in|into|across|for the? @country|@place
    - launch|launching|roll-out|rolling-out|starting|adding|introducing|opening|start-selling|start-advertising ... new .. @line|@place|product|service|store|shop
    - launch|launching in|into|across
    - ^ please|let's|lets|now|just|can-you|could-you|help-me|help-us? launch
    - ^ a? new search|google-ads|ppc campaign|campaigns for|in
    - ^ please|let's|lets|can-you|could-you|help-me|help-us? set-up|setup|start|create|build|open a|our|some? new search|google-ads|ppc? campaign|campaigns for|in|around|targeting
    - ^ please|let's|lets|can-you|could-you|help-me|help-us? set-up|setup|start|get-started-with search-ads|paid-search|ppc|advertising for|in|around
    - ^ a? new campaign|campaigns for|in|around|targeting
    - ^ i|we? need|want search-ads up|live|running
    - "@country 开|开设|新建|上 一个|个? 新 的? 搜索|谷歌? 广告|账户|户"
    - 新开户|开新户|新开账户
    - 上线 搜索|谷歌 广告 $
    - 在 ... 开 个|一个? 搜索|谷歌? 广告 $
    - 周边 .. 公里 投放 $
    - ^ please|let's|lets? get ... live in|within|around
    - 新規|新しい|新しく .. キャンペーン|広告|アカウント .. 立ち上げ|始め|開始|作成|作って
    - 広告|キャンペーン を 始め|立ち上げ
    - اطلق|اطلاق|ابدا|انشئ|انشي .. حمله|حملات جديده|اعلانيه
    - ^ neue kampagne|kampagnen|suchkampagne für|in
    - ^ lanza|lanzar|lance|lancer|lancez|lançar .. campaña|campagne|campanha
    - ^ new account|campaign|market launch $
    - "@country 新开|开设|新建 搜索|谷歌? 广告|账户 $"
    - want|like|need|ready|time|going|plan|planning|about to launch
    - ^ please|let's? start|begin advertising|running-ads|ads in|around|within|near|across
    - ^ 请|帮我|帮我们? 只|先? 在 ... 开始投放|开始推广|开始投广告|上线广告|启动投放 广告? $
    - launch|launching .. google-ads|ppc|paid-search|search-campaigns|first-campaign*
    - plan*|prepar*|design*|build ... launch
    - "@country|@place launch|entry|expansion|rollout"
    - launch|expansion plan*|strategy|playbook-for
    - enter|entering|break-into|breaking-into|expand*|expansion|go-into|going-into|move-into|moving-into|branch*|crack|tap-into ... @country|@place
    - start*|begin*|open* .. advertising|selling|running|ads|campaigns|up ... @country|@place
    - open|opening|debut*|going-live|go-live|get-started|getting-started|set-up|setting-up .. in the? @country
    - "@country ... ,? ... first-time|where-do-we-start|where-to-start|how-do-we-start|no-campaigns|no-ads|no-history|no-data"
    - first-time|new-to ... @country
    - new @place|@line $
    - set-up|setup|build|create|open .. new .. account
    - take|taking|bring|bringing|roll* ... to|into the? @country
    - new|untapped|another @place|@line ... plan*|build|set-up|setup|start*|campaign*|advertis*|ads
    - plan*|build*|set-up|design*|campaigns|strategy ... new @place|@line
    - account|campaign*|plan*|build*|set-up|setup|start*|strategy|it|everything|ppc|google-ads ... from scratch|zero|nothing|the-ground-up
    - never .. advertised|run|ran|done .... before|there|yet|ads|@country
    - our|my|their|a first|brand-new ever? google-ads|ppc|search|ad? campaigns|account
    - first|brand-new ever? google-ads|ppc|search|ad? campaign ... in|for
    - adapt*|locali*|port|replicate|clone ... campaign*|account ... for|to|into|in the? @country|@place
    - 从零|從零|从0|从无到有|从头 ... 搭|建|做|投|设计|规划|起|方案|推广|到1|到一
    - 进入|進入|开拓|拓展|打入|打开|开辟|扩展到|扩到|拓到|登陆|布局|试水|新开|开发 .. @country|@place
    - 新|全新 的? @place|@line ... 投|推广|上线|方案|搭|规划|启动|起量|计划|广告|怎么
    - 上线|推出|启动|开|做|上 一个|一条|个|条? 新|全新 的? @place|@line
    - 准备|打算|计划|想|要|开始|首次|第一次|即将 .. 在|去|到|做|投 @country .. 投|推广|上线|卖|做|开|市场|$
    - "@country ... ,? ... 从哪开始|怎么开始|怎么起步|如何起步|从零|首次|第一次|从没|没投过|没做过|还没投|开始投|起盘|开户"
    - 搭建|新建|开 .. 新账户|新户
    - 广告系列|广告|账户 .. 本地化|适配|搬|复制|改编 .. @country
  client_report:
    - "@send ... monthly|weekly|month-end|end-of-month|month's|week's client|customer|performance|account|ppc|ads|results? report|reports|recap|summary|update"
    - "@send ... client|client's|clients|clients' monthly|weekly|performance? report|reports"
    - "@send ... report|reports .. for|to @the? client|clients"
    - ^ @the? monthly|weekly client|performance|ppc|ads? report|reports
    - ^ @the? client|client's monthly|weekly? report|reports
    - "@send ... 月报|周报|月報|週報|月度报告|每月报告|每周报告|客户报告"
    - 客户月报|客户周报|客戶月報|客戶週報
    - 月报|周报|月報|週報|月度报告|客户报告 $
    - monatsbericht*|wochenbericht*|kundenbericht*
    - informe|reporte mensual|semanal
    - 月次|週次 .. レポート|報告
    - التقرير|تقرير|تقريرا .. الشهري|الأسبوعي|شهري|أسبوعي|شهريا|أسبوعيا
  explain_change:
    - why|explain|what-caused|what-happened|what's-behind|reason*|what-drove|how-come .... @metric ... @moved
    - why|explain|what-caused|what's-behind|reason*|what-drove ... @moved ... @metric
    - what-happened-to|what-happened-with .. @metric
    - "@metric ... @moved .... ,? .. why|what-happened|what-changed|explain|what's-going-on"
    - 为什么|为啥|为何|怎么|分析|解释 ... @metric ... @moved
    - "@metric .. 为什么|为啥|为何|怎么 .. @moved"
    - "@metric ... @moved ... ,? ... 为什么|为啥|原因|怎么回事|咋回事"
  follow_up:
    - effect*|impact|result*|happened|outcome|how-did|how-have .... changes|negatives|fixes .. applied|made|added
    - since|after .. applied|applying|the-changes|our-changes|those-changes
    - effect*|impact|result* of .. applied|approved|last|recent .. changes
    - did .. changes|fixes .. work|help
    - 改动|调整|修改|变更|应用 .. 之后|以后|后 ... 效果|结果|变化|怎么样
  ad_repair:
    - "@wrong .. @ad"
    - "@ad ... @wrong"
    - repair*|修复 .. @ad
    - ad-strength|广告效力
  page_match:
    - "@page .... match*|mismatch*|fit|fits|align*|relevan*|consistent|line-up|lines-up|suit*|right-for|good-for|deliver*|back-up|agree*|reflect*|congruen*|go-with|in-sync"
    - match*|mismatch*|fit|align*|relevan*|consisten*|line-up|right|best|compare ... @page
    - message-match
    - good|right|best|correct|suitable|wrong .. @page for
    - "@page .... 匹配|一致|相关|对得上|对不对得上|对不上|对应|搭不搭|契合|合适|适合|吻合|相符|配不配|对齐|承接"
    - 匹配|对得上|对应|契合|适合|对比 ... @page
  pacing:
    - pace|pacing|paced|on-track|overspend*|underspend*|run-rate|burn-rate|reallocat*|rebalanc*|redistribut*
    - move|shift|split|spread|allocat* .. budget*|money|spend
    - run-out-of|over|under|hit|within .. budget
    - 预算|消耗|花费 .. 进度|节奏|分配|够不够|够用|花完|花得完|超|挪
    - 分配|挪|调配|转移 .. 预算
  write_copy:
    - "@write ... @lines"
    - write|rewrite|draft|compose|craft|create|generate|写|寫|撰写 ... @ad
    - "@lines ideas|options|variations|variants|suggestions|alternatives"
    - "@lines ... shorter|punchier|snappier|catchier|润色|改写|缩短|改短|改一|重写|精简|翻译|怎么写"
    - ^ .. @lines for
    - make|turn|get @the .. @ad .. sound|read|feel|more|less|shorter|better|fit
    - "@lines .. 改得|改成|改为|换个|换成"
  lookup:
    - how many|much
    - what|what's|whats .. @metric|limit|maximum|difference|definition|status
    - what does|do .. mean|stand
    - ^ list|show|pull|display|export
    - which|top .. @terms|@ad|campaign* .. most|highest|lowest|best|top|by
    - ^|里|共|现在|目前 有 几
    - is|are .. @ad|@terms|campaign* .. running|live|active|enabled|paused|serving|showing
    - how is|are|did|was|were ... doing|do|perform*
    - 多少|是什么意思|什么是|列出|列一下|导出|上限
    - 哪个|哪些|哪条 ... 最
  check_copy:
    - "@examine|proofread|vet|verify|validate|critique|feedback|thoughts|校对 ... @lines"
    - check|proofread|vet|review|critique|检查|校对 @the|一下|下|这条|这个? ad|ads|广告
    - "@lines ... ok|okay|fine|good|allowed|compliant|too-long|fit|pass|within|break*|violat*|acceptable|approved|over"
    - is|are|does|will|can .. <quoted> ... @lines
    - "@lines ... 行不行|行吗|可以吗|怎么样|合规|合不合规|违规|超|太长|有没有问题|有问题|能过|能不能|好不好|通顺"
  keyword_review:
    - "@examine|clean*|tidy|prune|trim|mine|sweep|weed|cull|sift|triage|block|exclude|pause|add|find|suggest|negate|cut|expand ... @terms"
    - "@terms ... review*|clean*|check|block*|exclud*|paus*|add|adding|wast*|junk|irrelevant|negat*|cut|drop|keep|worth|mining|hygiene"
    - should|could|else .. bid on
    - negative*|negs|sqr|否词|否定|否掉|拓词|加词
    - junk|irrelevant|bad|wasteful|useless|new .. @terms
    - 清理|整理|筛|排除|暂停|屏蔽|找|挑|复盘|拓展|加 ... @terms
    - "@terms ... 清理|整理|筛|排除|暂停|屏蔽|停|浪费|无效|不相关|过一|检查|审|复盘|加|删|看看|看一|看下"
    - 哪些词|这些词|这批词|的词 ... 停|加|删|排除|浪费|屏蔽
  market_research:
    - competitor*|rival*|competition|benchmark*|demand|seasonality|research
    - market|industry size|trend*|landscape|average*|analysis
    - typical|average|going .. @metric|price*|rate ... in|for .. @country|industry
    - search|look .. web|online
    - what|how do|does .. people|customers|shoppers|users|consumers|buyers
    - 竞品|竞争|对手|同行|调研|行情|市场规模|市场需求|行业|搜索习惯|网上
  improve: ["@change"]
