"""The built-in English word list. It is model-labelled. An underscore joins the words of a phrase."""

MEANINGS = {
    "colour": "Colours.",
    "size": "Sizes.",
    "location": "Places in the picture.",
    "number": "Counts and ordinals.",
    "relation": "Words that bring in a landmark.",
    "having": "Words that bring in clothes, a part, or a thing that is held.",
    "facing": "Words after which a direction is not a place.",
    "person": "Nouns for people.",
    "part": "Clothes and parts of the body: never landmarks, and their colour is the target's.",
    "frame": "Nouns for the picture, its regions and its viewer: never types or landmarks.",
    "portion": "Nouns that hand the type on to what follows 'of'.",
    "noun": "Nouns that look like something else. Any word that is in no list is a noun too.",
    "other": "Words that are none of the above.",
}

SPELLED = {
    "colour": """red orange yellow green blue purple pink brown black white grey gray tan beige gold golden
        silver maroon navy teal turquoise violet lavender burgundy khaki aqua cyan magenta lime blond blonde
        brunette reddish greenish bluish blueish yellowish brownish pinkish whitish greyish grayish orangish
        dark darker darkest lighter lightest light_colored light_coloured blk wht monochrome
        rainbow""",
    "size": """big bigger biggest large larger largest huge giant small smaller smallest little littler
        littlest tiny mini tall taller tallest short shorter shortest long longer longest wide thin skinny fat
        medium smallish lil""",
    "location": """left right top bottom middle center centre central front back rear upper lower low high
        higher highest lowest leftmost rightmost topmost bottommost uppermost frontmost lefthand righthand
        foreground background forefront corner closest nearest closer nearer farthest furthest farther further
        mid last distance distant east west oclock o'clock rt lft rigth foremost northeast northwest
        southeast southwest""",
    "number": """one two three four five six seven eight nine ten first second third fourth fifth sixth
        seventh eighth ninth tenth 1 2 3 4 5 6 7 8 9 10 1st 2nd 3rd 4th 5th 6th 7th 8th 9th 10th""",
    "relation": """on in at to from by near beside besides behind under underneath beneath below above over
        atop between inside outside around against along across among towards toward next next_to close_to
        closest_to nearest_to closer_to in_front_of infront_of infront on_top_of ontop_of ontop in_back_of
        adjacent touching into onto through before after""",
    "having": "with w without wearing holding carrying has having holds wears",
    "facing": "facing faces faced looking pointing pointed turned oriented leaning heading seen viewed",
    "person": """person people man men woman women guy guys lady ladies girl girls boy boys kid kids child
        children baby toddler dude gal chick player players batter catcher umpire ump pitcher skier surfer
        skater snowboarder rider driver bride groom mom dad mother father grandma grandpa male female
        gentleman couple crowd tourist tourists worker chef cop officer soldier persons ppl him
        adult passenger mans womans ladys""",
    "part": """shirt shirts tshirt t_shirt tee jacket coat sweater sweatshirt hoodie vest dress skirt pants
        jeans shorts trousers suit tie hat cap helmet scarf uniform jersey blouse apron robe outfit clothes
        clothing tank_top tank shoes shoe boots socks gloves glove glasses sunglasses shades sleeve sleeves
        hair haired beard ponytail head face arm arms hand hands leg legs foot feet shoulder body butt neck
        tail ear ears eyes mouth nose stripes stripe collar belt""",
    "frame": """picture pic image photo screen frame scene side sides edge end row rows column area spot
        position us me you camera viewer view way hand_side direction half page grid angle""",
    "portion": """piece pieces slice slices part portion section bit patch group bunch pair stack pile
        set chunk""",
    "noun": """building ceiling painting railing awning icing frosting topping wing ring string swing
        opening drawing writing bedding dressing stuffing siding landing hot_dog teddy_bear wine_glass
        cell_phone dining_table potted_plant traffic_light fire_hydrant stop_sign parking_meter parking_lot
        tennis_racket baseball_bat baseball_glove sports_ball hair_drier orange_juice orange_slice high_chair
        first_base second_base third_base table_top counter_top lap_top back_pack""",
    "other": """the a an this that these those it its is are was be and or but who which whose where there
        here very most more far farmost all any anywhere some just only also too of for as so kind sort thing
        object item stuff ones light bright pale colored coloured color colour sized size up down out off away
        not no cut partial partially partly visible barely hidden blurry blurred full whole empty
        open closed old older oldest young younger youngest striped plaid checkered wooden other another same
        directly slightly almost immediately extreme close please click sorry lol ok yes i can see his her
        their my your our he she they them forward forwards backward backwards sideways straight
        one_second right_now all_right short_sleeved long_sleeved placed located shown
        pick select choose like held been front_view back_view rear_view oblique frontal""",
}

BUILT_IN = {kind: tuple(word.replace("_", " ") for word in words.split()) for kind, words in SPELLED.items()}
