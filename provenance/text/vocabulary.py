"""Word lists that search needs before it has seen any document."""

STOP_WORDS = frozenset(
    """
    a about after again all also although am among an and another any anybody anyone anything anyway are
    aren't as at be because been before being between both but by can can't cannot could couldn't did didn't
    do does doesn't doing don't during each either else etc even ever every for from had hadn't has hasn't
    have haven't having he her here hers him his how however i i'd i'll i'm i've if in into is isn't it
    it'll its itself just let may me might mine more much must my myself neither no nor not of on once
    onto or other our ours over own per quite rather really shall she should shouldn't since so some somebody
    someone something still such than that the their theirs them then there these they they're this those
    though through thus to too until upon us versus very via vs was wasn't we we'd we'll we're we've were
    weren't what when where whether which while who whom whose why will with within won't would wouldn't yes
    yet you you'd you'll you're you've your yours
    """.split()  # noqa: SIM905
)

# Forms that the stemmer cannot join: irregular ones, and British spellings.
BASE_FORMS = dict(
    pair.split(":")
    for pair in """
    became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build
    came:come children:child chose:choose chosen:choose died:die drawn:draw drew:draw driven:drive
    fell:fall fought:fight forgot:forget forgotten:forget found:find gave:give given:give gone:go goes:go
    got:get grew:grow grown:grow held:hold hidden:hide indices:index kept:keep knew:know known:know led:lead
    lost:lose made:make meant:mean men:man met:meet paid:pay ran:run said:say sang:sing seen:see sent:send
    shown:show sold:sell spent:spend spoke:speak spoken:speak stolen:steal sung:sing taken:take
    taught:teach thrown:throw told:tell took:take went:go women:woman won:win written:write wrote:write
    behaviour:behavior behaviours:behavior catalogue:catalog centre:center centres:center colour:color
    colours:color defence:defense favourite:favorite licence:license licenced:license licences:license
    metre:meter metres:meter programme:program
    """.split()  # noqa: SIM905
)

# Words that fit a question on any subject. A small corpus cannot show that they are common, so we say so.
GENERAL_WORDS = """
    able actually add allow already always app apply around ask available back become best better call
    case change check choose come compare consider correct current currently day describe detail differ
    difference different down exactly example exist explain feature find first general get give go good
    handle happen help include information inside instead issue keep kind know last like list long look lot
    main make many mean method most name need new next normal now number off often okay one only option
    out part people person place point possible problem properly provide purpose put question reason
    receive refer require right run same say see seem service set show start step sure take tell term thing
    think time today try two type under understand up use usually want way well without work
    方法 場合 必要 可能 利用 使用 理由 意味 内容 説明 確認 対応 関係 具体 一般 普通 本当 現在 今 時 際 事 方 人 者 中
    上 下 前 後 間 的 等 他 為 点 名 名前 名称 種類 手順 特徴 原因 目的 問題 自分 私 僕 場所 仕方 実際 存在
    使 行 言 呼 見 思 知 持 出 入 来 教 分 違 良 多 大 作 考 関 対 際 得 受 取 付 合 起 当 指 含 用
"""

# Kana that only join or inflect words. What is left of a run of hiragana is a word, such as ひらがな.
JAPANESE_GRAMMAR = """
    について において における によって により による として という といった に関して に対して ください いただ
    でしょう ましょう ません でした ました ます です だった である ありま ある あり あっ いる いま いた いて
    いない ない なかっ なく なけれ なる なり なっ なら する すれ すべき させ され して した しま しな しよう
    せず できる できな できま でき られ れる れた れて たい たく たら たり ため こと もの とき ところ よう
    ほう ほど くらい ぐらい だけ しか など から まで より ので のに けど けれど ながら つまり また まだ もう
    これ それ あれ どれ この その あの どの ここ そこ どこ いつ だれ なに なん なぜ どう どんな どちら いくら
    いくつ そう こう いう いい いっ よい やる やり やっ おり おく みる みた くる くれ もら しまう すべて とても
    かかる かかり かかっ わか ちょっと もっと そして しかし ただし および または さらに ずつ ごと っ
"""
