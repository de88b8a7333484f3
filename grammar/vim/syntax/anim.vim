" Syntax of .anim scenes. Like the parser, it knows kinds and properties by their place, not by name.
if exists('b:current_syntax')
  finish
endif

syntax case match
syntax iskeyword @,48-57,_,192-255
" The same quotes open and close a raw string, so only the top of the file is a safe start.
syntax sync fromstart

" Of two matches that start at one place, the later one wins.
syntax match animOperator "->\|[-+*/%^?]\|[<>=!]=\|[<>=]"
syntax match animFunction "\<\K\k*\ze("
syntax match animNumber "\v(<\d+(\.\d+)?|\.\d+)(x(\d+(\.\d+)?|\.\d+)|[eE][-+]?\d+)?" nextgroup=animUnit
syntax match animUnit "\v(px|ms|s|f|deg|turn|rad)>" contained
syntax match animColor "\v#(\x{8}|\x{6}|\x{3,4})>"

" These words are ordinary names outside their places.
let s:start = '%(%(^|[{;]|\*/)\s*)@80<='
let s:operand = '\ze%(\s+[^-+*/%^?:=<>.,;)\]} \t]|\s+[-.]\k|\()'
execute 'syntax match animMotion "\v%(%(\k|[)\]\x22])\s+)@20<=<%(over|with|at)>' . s:operand . '"'
execute 'syntax match animKind "\v' . s:start . '<\K\k*\ze%(\s+\K\k*|\s+%x22[^\x22]*%x22)?\s*\{"'
execute 'syntax match animMotion "\v' . s:start . '<%(wait|at|mark)>' . s:operand . '"'
syntax match animMotion "\v<%(together|sequence)\ze\s*\{"
syntax match animMotion "\v%(<%(keys|timeline)\s+)@20<=<%(loop|pingpong)>"
execute 'syntax match animProperty "\v%(%(^|[{;,]|\*/)\s*)@80<=<\K\k*\ze\s*:"'
unlet s:start s:operand

syntax keyword animKeyword assert component fn import keys let param scene timeline
syntax keyword animControl else for if in
syntax keyword animLogic and not or
syntax keyword animBoolean false true
syntax keyword animSelf self

syntax region animString start=+"+ end=+"+ end=+$+ contains=animEscape,animInterpolation
syntax match animEscape +\\\%([nt"\\{}]\|u{\x\+}\)+ contained
syntax region animInterpolation matchgroup=animBrace start="{" end="}" end="$" contained
      \ contains=@animExpression,animFormat
syntax region animRecord start="{" end="}" end="$" contained transparent contains=@animExpression
syntax match animFormat ":[<>^]\=+\=\d*,\=\%(\.\d\+\)\=[fd%]\=\ze}" contained
syntax region animRawString start=+"""+ end=+"""+

syntax match animComment "//.*" contains=@Spell
syntax region animComment start="/\*" end="\*/" contains=@Spell

syntax cluster animExpression contains=animOperator,animFunction,animNumber,animColor,animKeyword,
      \animControl,animLogic,animBoolean,animSelf,animString,animRecord,animComment

highlight default link animBoolean Boolean
highlight default link animBrace Special
highlight default link animColor Constant
highlight default link animComment Comment
highlight default link animControl Conditional
highlight default link animEscape SpecialChar
highlight default link animFormat Special
highlight default link animFunction Function
highlight default link animKeyword Keyword
highlight default link animKind Type
highlight default link animLogic Keyword
highlight default link animMotion Statement
highlight default link animNumber Number
highlight default link animOperator Operator
highlight default link animProperty Identifier
highlight default link animRawString String
highlight default link animSelf Constant
highlight default link animString String
highlight default link animUnit Special

let b:current_syntax = 'anim'
