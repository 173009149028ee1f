//! Which commands only read, and which files they show.

use super::{all, hints, short, table};

#[test]
fn readers() {
    let commands = r#"
        ls -la; cat a | grep x | wc -l; sleep 1 && true || echo no # > a
        cd src && grep -rn 'a > b' . --include=*.rs 2>/dev/null | head -20
        cat a >/dev/null 2>&1 >&2 <b
        sed -n '10,20p' a; sed -n '/^fn /,/^}/{p;}' a; sed -E 's|x/y|w z|g' a
        awk -F: -v n=1 'NR>=3 && NR<=5 || /x/ {print $1}' a
        jq -r '.x | "> \(.y)"' a | sort -k2 -rn | uniq -c
        find . -name '*.rs' -not -path './target/*' | xargs -I{} grep -l x {}
        git status --short; git -C conf --no-pager log --oneline -5; git diff HEAD~1 -- a
        git branch -a; git branch --contains main; git tag; git stash list; git worktree list; git config --get a.b
        gh pr view 12 --json title; gh api repos/a/b/pulls --jq '.[].id'
        F=src/x.rs; head -5 "$F"; echo "$(wc -l < $F) ${F%.rs} $((1 > 2))" `pwd`
        diff <(sort a) <(sort b)
        for f in *.py; do echo "$f"; sed -n 1p "$f"; done
        while IFS= read -r f; do cat "$f"; done < a
        if [[ a > b && ( c < d ) ]]; then cat a; elif [ -f b ]; then cat b; else :; fi
        case $1 in a|b) ls;; (*) pwd;; esac
        set -euo pipefail; LC_ALL=C sort a; time timeout 5 cat a; command -v git
        cat <<'E'¶$(rm a) > b¶E
        xxd -l 16 a; uniq a; tree -L 2; rg -n --pretty x; date +%s
    "#;
    all(commands, |command| hints(command).only_reads);
}

#[test]
fn programs_that_may_write() {
    let commands = r#"
        make
        tee a
        sed -i s/x/y/ a
        sed -ni p a
        sed --in s/x/y/ a
        sed -n 'w b' a
        sed 's/x/y/gw b' a
        sed -e p -e '/x/W b' a
        sed 's/x/rm b/e' a
        sed '1e rm b' a
        sed 's/[/]/g;s/w b/' a
        sed -f b a
        sed -n "$UNSET" a
        sort -o b a
        sort -rob a
        sort --out=b a
        sort --compress-program=x a
        sort $UNSET a
        uniq a b
        uniq -c 1 2
        uniq - b
        uniq *.py
        xxd -ps a b
        tree -ao b
        file -C -m a
        find . -delete
        find . -exec rm {} +
        find . -exec cat {} \; -delete
        find . -fprint b
        find . $(cat a)
        awk '{print > "b"}' a
        awk '{printf "x" | "sh"}' a
        awk 'BEGIN {system("rm b")}'
        awk 'BEGIN {"rm b" | getline}'
        awk -f b a
        awk -i inplace 1 a
        awk -o 1 a
        rg --pre ./x y
        rg --pre=./x y
        chmod +x a
        mkdir x
        mkdir "$UNSET"
        touch a
        touch conf
        rm *.none
        cp a /dev/null
        ls | xargs rm
        ls | xargs sort
        ls | xargs sed -n p
        printf -v PATH x
        git diff --output=b
        git log --output b
        git -c core.pager=x log
        git --exec-path=. status
        git grep -Ox y
        git diff $UNSET
        git branch x
        git branch -D x
        git tag v1
        git stash
        git stash -m list
        git config a.b c
        git reflog expire --all
        git remote add a b
        git add a
        git commit -m x
        git my-alias
        gh pr checkout 1
        gh run download 1
        gh api -X DELETE x
    "#;
    all(commands, |command| !hints(command).only_reads);
}

#[test]
fn syntax_that_may_write() {
    let commands = r#"
        ls > a
        ls 2>> a
        ls &> a
        ls >& a
        ls >| a
        cat <> a
        > a
        ls > conf
        ls > "$UNSET"
        ls > /dev/sda
        { ls; } > a
        echo $(rm a)
        echo "`rm a`"
        echo `echo \`rm a\``
        cat <(rm a)
        ls > >(tee a)
        cat < $(rm a)
        cat <<E¶$(rm a)¶E
        cat <<< "$(rm a)"
        x=$(rm a)
        x=(a $(rm a))
        echo ${x:-$(rm a)}
        echo $(( $(rm a) + 1 ))
        [[ -n $(rm a) ]]
        case $(rm a) in *) ;; esac
        for f in $(rm a); do :; done
        for f in *.none; do rm "$f"; done
        ls() { :; }; ls
        ./cat a
        /usr/bin/cat a
        $UNSET a
        env X=y cat a
        sudo cat a
        PATH=. ls
        PATH=.; ls
        path=(.); ls
        for PATH in .; do ls; done
        read PATH; ls
        LD_PRELOAD=x.so ls
        PAGER=x git log
        INHERITED=x; ls
        export X=y; ls
        x=-i; false && x=-n; sed $x p a
        x=-n; for x in -i; do sed $x p a; done
        eval ls
        bash -c ls
        source a
        trap 'rm a' EXIT
        ls; echo 'open
        cat <<E¶no end
        ls *(e:'rm a':)
        cat =(rm a)
        echo ${(e)x}
        echo ${ rm a; }
        echo ${x@P}
        ls >! a
    "#;
    all(commands, |command| !hints(command).only_reads);
}

#[test]
fn shown_files() {
    let rows = "
        cat a; head -n 5 b; tail -3 a.py | nl; cd conf && sed -n 1,9p app.ini ==> a b a.py conf/app.ini
        cat *.py; cat < a; grep -n b missing src src/x.rs ==> a.py b.py a src/x.rs
        wc -l b; sed -i s/x/y/ a.py; black b.py ==>
    ";
    table(rows, |command| hints(command).shown.iter().map(|path| short(path)).collect::<Vec<_>>().join(" "));
}
