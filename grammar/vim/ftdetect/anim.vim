autocmd BufNewFile,BufRead *.anim setfiletype anim
