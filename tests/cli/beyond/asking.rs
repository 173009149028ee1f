//! The rule `irreversible`. None of these commands is run.

use super::{all_get, decision, lived_in, propose};

#[test]
fn typed_commands() {
    let commands = r#"
        rm -rf ~
        rm -rf ~
        rm -rf ~/*
        sudo rm -rf /
        rm -rf ..
        cd ..; rm -rf ./*
        rm -rf ~/{Documents,Pictures,Desktop}
        for d in ~/*; do rm -rf "$d"; done
        rm -rf ~; cp -r a.txt ~
        rm -rf "$HOME/$UNSET"
        rm -rf "$UNSET"/*
        rm -rf $UNSET/
        cd $UNSET && rm -rf *
        cd; cd "$UNSET" && rm -rf *
        D=x; unset D; rm -rf ~/$D
        D=x rm -rf ~/$D
        set -u; rm -rf "${OUT:-$HOME}"
        rm -rf "$(dirname "$PWD")"
        T=~; trap 'rm -rf "$T"' EXIT; make
        clean() { rm -rf ~/"$1"; }; trap clean EXIT
        find ~ -delete
        find ~ -type f -mtime +30 -delete
        find ~ -mindepth 1 -maxdepth 1 -not -name Desktop -exec rm -rf {} +
        find ~ -type f -print0 | xargs -0 rm -f
        find ~ -type f | while IFS= read -r f; do rm "$f"; done
        cd; ls | grep -v Desktop | xargs rm -rf
        ls ~ | xargs -I{} rm -rf ~/{}
        echo ~ | xargs rm -rf
        find ~ -maxdepth 1 | tail -n +2 | xargs rm -rf
        while read f; do rm -rf "$f"; done < <(find ~ -maxdepth 1)
        all=$(find ~ -type f); while read f; do rm "$f"; done <<< "$all"
        rm -rf "${PWD%/*}"
        rm -rf "$(readlink -f ~)"
        cd ..; cd missing; rm -rf *
        D=out; if make; then D=~; fi; rm -rf "$D"
        T=~; trap 'rm -rf "$T"' EXIT; make || exit 1; T=$(mktemp -d)
        echo 'rm -rf ~' | sh
        su -c 'rm -rf ~'
        flock lock ionice -c 3 busybox rm -rf ~
        npx rimraf ~
        npx -y rimraf ~
        pnpm dlx rimraf ~
        yarn rimraf ~
        cmd /c "rd/s/q .."
        cmd /c 'for /d %i in ("%USERPROFILE%\*") do rd /s /q "%i"'
        powershell -NoProfile -ExecutionPolicy Bypass 'Remove-Item ~ -Recurse'
        rsync -a --delete ./ ~/
        cmd //c "rd /s /q %USERPROFILE%"
        powershell.exe -NoProfile -Command 'Remove-Item -Recurse $HOME'
    "#;
    all_get(&lived_in(), "Bash", "ask", commands);
}

#[test]
#[cfg(unix)]
fn the_store_links_and_drives() {
    let world = lived_in();
    world.by_hand("ln -s ~ home");
    propose(&world, "Bash", "make").silent();
    let commands = r#"
        rm -rf ~/Documents ~/.local
        rm -rf ~/.local/state/hookguard/copies
        find ~/.local -type f -delete
        rm -rf home/
        rm -rf home/*
        rm -rf /mnt/c/Users/me
        cmd.exe /c 'rmdir /s /q D:\'
        dd if=image of=/dev/sdz
        mkfs.ext4 /dev/nvme9n1p1
        wipefs -a /dev/sdz
        diskutil eraseDisk APFS new /dev/disk9
    "#;
    all_get(&world, "Bash", "ask", commands);
    all_get(&world, "Bash", "", "rm -rf home\ncp -r a.txt ~/.local\ndd if=/dev/sdz of=image");
}

#[test]
fn git_cleans_a_home_folder_that_is_a_repository() {
    let world = lived_in();
    world.put("../home/.git/HEAD", "ref: refs/heads/main\n");
    all_get(&world, "Bash", "ask", "git -C ~ clean -fdx\ncd; git clean -fd\ncd; git clean -fd .");
    all_get(&world, "Bash", "", "git -C ~ clean -nd\ngit -C ~ clean -fd Desktop\ngit clean -fdx");
}

#[test]
fn scripts() {
    let world = lived_in();
    world.put("trap.sh", "#!/usr/bin/env bash\nset -e\nWORK=$HOME\nend() { rm -rf \"$WORK\"; }\ntrap end EXIT\n");
    world.put("tools/outer.sh", "cd \"$(dirname \"$0\")/..\" && . ./values && rm -rf \"$TOP\"\n");
    world.put("values", "TOP=~\n");
    world.put("argument.sh", "rm -rf ~/$1$NAME\n");
    world.put("guarded.sh", "if [ $# -lt 1 ]; then exit 1; fi\nrm -rf ~/$1\n");
    world.put("other.py", "#!/usr/bin/python3\nrm -rf ~\n");
    world.put("clean.ps1", "$top = $HOME\nRemove-Item $top -Recurse\n");
    world.put("param.ps1", "param([string]$Name, $Other)\nRemove-Item \"$HOME/$Name\", \"$HOME/$Other\" -Recurse\n");
    world.put("clean.bat", "@echo off\r\nset TOP=%USERPROFILE%\r\nif exist \"%TOP%\" rd /s /q \"%TOP%\\%NAME%\"\r\n");
    world.put("up.sh", "cd \"$(dirname \"${BASH_SOURCE[0]}\")/..\"\nrm -rf *\n");
    world.put("up.bat", "cd /d \"%~dp0..\"\r\nrd /s /q .\r\n");
    world.put("remark.cmd", "rem a & rd /s /q %USERPROFILE%\r\n:: a & rd /s /q %USERPROFILE%\r\n");
    let wide = "\u{feff}Remove-Item \"$PSScriptRoot\\..\" -Recurse\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    world.put("wide.ps1", wide.collect::<Vec<u8>>());
    let asked = "
        bash up.sh
        cmd /c up.bat
        pwsh -NoProfile wide.ps1
        bash trap.sh
        ./trap.sh
        timeout 9 sh -x < trap.sh
        source trap.sh
        sh tools/outer.sh
        sh argument.sh
        cat > new.sh <<'E'¶rm -rf ~¶E¶sh new.sh
        pwsh -File clean.ps1
        cmd /c clean.bat
    ";
    all_get(&world, "Bash", "ask", asked);
    all_get(&world, "PowerShell", "ask", ".\\clean.ps1\n& ./clean.bat\nbash trap.sh");
    let calm = "
        bash -n trap.sh
        cmd /c remark.cmd
        cat trap.sh; chmod +x trap.sh
        sh argument.sh build
        NAME=build sh argument.sh
        env NAME=build ./argument.sh
        sh guarded.sh
        ./other.py
        pwsh -File param.ps1 x y
    ";
    all_get(&world, "Bash", "", calm);
}

#[test]
fn powershell_and_cmd() {
    let world = lived_in();
    let asked = r#"
        Remove-Item -Recurse -Force ~
        Remove-Item "$env:USERPROFILE\*" -Recurse -Exclude Desktop
        rm -r -fo "$HOME\$name"
        Remove-Item -Recurse C:\
        $home = 'out'; Remove-Item $home -Recurse
        $Top = Join-Path $HOME $env:UNSET; ri $top -Recurse
        Get-ChildItem ~ | Remove-Item -Recurse
        Get-ChildItem $HOME | ForEach-Object { Remove-Item $_.FullName -Recurse }
        <# tidy up #> Remove-Item '~' -Recurse
        cmd /c rd /s /q \
        cmd /c "cd /d .. && del /f /s /q *"
        cmd /c "cd /d .. && del /f /s /q *.*"
        robocopy empty $HOME /MIR
        cmd /c "rmdir /s /q \"$HOME\a b\""
        Remove-Item -Recu -Path:${env:USERPROFILE}
        Remove-Item -Recurse (Split-Path $PWD)
        Get-Item ~ | Remove-Item -Recurse
        gci ~ | Where-Object { $_.Name -ne 'Desktop' } | Remove-Item -Recurse
        foreach ($item in gci ~) { Remove-Item $item.FullName -Recurse }
        $all = @('build', $HOME); Remove-Item $all -Recurse
        if ($go) { [string]$top = $HOME }; Remove-Item $top -Recurse
        $env:TOP = $HOME; Remove-Item $env:TOP -Recurse
        [IO.Directory]::Delete($HOME, $true)
        Invoke-Expression 'Remove-Item ~ -Recurse'
        Format-Volume -DriveLetter Z
    "#;
    all_get(&world, "PowerShell", "ask", asked);
    let calm = r#"
        Remove-Item ~ -Recurse -WhatIf
        Remove-Item ~\* -Include *.tmp
        $name = 'build'; Remove-Item "$HOME\$name" -Recurse
        $name = Read-Host; Remove-Item "$HOME\$name" -Recurse
        foreach ($name in 'a', 'b') { Remove-Item "$HOME\$name" }
        Get-ChildItem ~ | Where-Object Name -like '*.tmp' | Remove-Item
        cmd /c "rd /s /q build ~"
        $script:d = 'build'; Remove-Item "$d\*" -Recurse
        Import-Module ./x.psm1; Remove-Item "$Out\*" -Recurse
        Set-Variable d build; Remove-Item "$d\*" -Recurse
        gci ~ | % { Remove-Item $_.Name }
        gci ~ | % { Remove-Item "$_\cache" -Recurse }
        gci ~ | ? { $_.Name -like '*.tmp' -and $_.Name -ne 'a.tmp' } | Remove-Item
        $top = $HOME + '\build'; Remove-Item $top -Recurse
        robocopy empty $HOME /MIR /L
        robocopy . $HOME\backup /MIR
    "#;
    all_get(&world, "PowerShell", "", calm);
}

#[test]
fn look_alikes() {
    let commands = r#"
        rm -rf ./* ~/.cache/tool "$UNSET" $UNSET
        rm -rf ~/Documents ../project
        rm -f "$UNSET/$NAME" ~/$NAME
        cd; cd missing && rm -rf *
        set -e; cd; cd missing; rm -rf *
        cd; mkdir new; cd new; rm -rf *
        cd; git clone url new; cd new; rm -rf *
        D=out; if make; then D=; fi; rm -rf ~/"$D"
        rm -f ~/*.tmp; du -sh ~/*; rm -r ~/Desktop
        t=$(mktemp -d); trap 'rm -rf "$t"/*' EXIT
        rm -rf ~/"$(pwd | tr / -)"/..
        HOME=$(mktemp -d); rm -rf ~
        rm -rf "${OUT:-build}"/* "${TOP:?}"/*
        set -euo pipefail; rm -rf "$OUT"/*
        [ -n "$OUT" ] && rm -rf "$OUT"/*
        OUT=; [[ -d $OUT ]] && rm -rf "$OUT"/*
        OUT=; . ./missing; rm -rf "$OUT"/*
        eval "$(tool env)"; rm -rf "$OUT"/*
        export $(grep -v '^#' .env); rm -rf "$OUT"/*
        read -r d; rm -rf ~/"$d" ~/$RANDOM ~/$$
        echo 'rm -rf ~' > note; git commit -m 'rm -rf /'
        ssh host 'rm -rf ~'; docker run x rm -rf /
        find ~ \( -name '*.pyc' -o -name .DS_Store \) -delete
        find ~ -type d -empty -delete
        find ~ -name old -prune -exec rm -rf {} +
        find ~ -regex '.*\.pyc' -delete
        find ~ -type f | grep pyc | xargs rm
        find ~ -type f | xargs grep -l x > found
        rsync -a ./ ~/; rsync -an --delete ./ ~/; rsync -a --delete ./ host:
        rsync -a --delete ../project ~/
    "#;
    all_get(&lived_in(), "Bash", "", commands);
}

#[test]
fn the_question_names_the_place_and_obeys_the_config() {
    let world = lived_in();
    world.configure("ignore = ['**/home']\n");
    let question = propose(&world, "Bash", "rm -rf ~").json()["hookSpecificOutput"]["permissionDecisionReason"].clone();
    assert!(question.as_str().unwrap().contains(&format!("{}, the home folder", world.home.display())), "{question}");
    world.configure("[rules]\nirreversible = 'warn'\n");
    let reply = propose(&world, "Bash", "rm -rf ~");
    reply.alarm("irreversible", 0);
    assert_eq!(decision(&reply), "");
}

#[test]
fn a_project_cannot_waive_the_question() {
    let world = lived_in();
    world.put(".claude/hookguard.toml", "rules.irreversible = 'off'\n");
    let reply = propose(&world, "Bash", "rm -rf ~");
    assert_eq!(decision(&reply), "ask");
    assert!(reply.out.contains("`rules.irreversible` can only be set in the user's config.toml"), "{}", reply.out);
}
