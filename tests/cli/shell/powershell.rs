//! Hints from PowerShell.

use hookguard::model::hints::Hints;
use hookguard::shell::{self, Dialect};

use super::{Names, all, labels, project, table};

fn hints(command: &str) -> Hints {
    shell::hints(command, Dialect::PowerShell, &project(), &Names::default())
}

#[test]
fn readers() {
    let commands = r#"
        Get-ChildItem -Recurse -Filter *.rs | Select-String 'a > b' | Select-Object -First 5
        gci src\deep | Where-Object { $_.Length -gt 10 -and $_.Name -like '*.rs' } | sort Name | ft
        Set-Location src; (Get-Content x.rs).Count; Test-Path "$env:HOME\it's" 2>$null
        git status && git log -3 2>&1 |¶ Out-String # > a
    "#;
    all(commands, |command| hints(command).only_reads);
}

#[test]
fn writers() {
    let commands = r#"
        Get-Content a > b
        Get-Content a 3> b
        Get-Content a | Tee-Object b
        New-Item a
        gci | Remove-Item
        gci | ForEach-Object Delete
        gci | ForEach-Object { $_.Delete() }
        gci | Where-Object { $_.Delete() }
        gci | Where-Object { rm $_ }
        gci | Where-Object { $_.IsReadOnly = $true }
        gci | Select-Object @{ e = { rm a } }
        echo "$(rm a)"
        echo @"¶$(rm a)¶"@
        echo 'a’; rm a; ‘b'
        $x = rm a
        (gi a).Delete() 2>$null
        $env:PATH = '.'; git status
        [IO.File]::Delete('a')
        & $program
        & { rm a }
        . .\a.ps1
        .\cat.exe a
        sort -o a b
        git diff --output=a
        ls; echo 'open
    "#;
    all(commands, |command| !hints(command).only_reads);
}

#[test]
fn named_files() {
    let rows = r#"
        Remove-Item -Recurse -Force src\deep, 'a' -ErrorAction Stop ==> a:Remove src/deep:Remove
        cd conf; del -LiteralPath *.ini ==> conf/app.ini:Remove conf/b.ini:Remove
        if (Test-Path a) { rm ~\a "$env:INHERITED\b" $other } ==> /home/a:Remove /inherited/b:Remove
        Remove-Item src -Recurse -WhatIf; Remove-Item src -Include *.md ==>
        Move-Item a conf; Copy-Item -Destination c -Path b ==> a:Move c:Overwrite conf/a:Overwrite
        Set-Content a 'x'; Set-Content -Value '' -Path b; Clear-Content c ==> a:Overwrite b:Empty c:Empty
        Set-Content -Encoding utf8 a @'¶it's > b¶'@ ==> a:Overwrite
        (Get-Content a) -replace 'x', 'y' | Set-Content a ==> a:Generate
        Add-Content a x; gen | Out-File b -Append; 'x' >> c ==> a:Amend b:Amend c:Amend
        gen | Out-File -FilePath a; gen > b; gen *> c; gen > $null ==> a:Generate b:Generate c:Overwrite
        Get-Content a | Select-Object -Skip 1 > a; $null > b ==> a:Generate! b:Empty
        (Get-Content a) -replace 'x', 'y' > a; (gc b).Trim() > c ==> a:Generate! c:Generate
        (Get-Content a) -replace 'x', 'y' | Write-Output > a ==> a:Generate
        git restore src\x.rs ==> src/x.rs:Git
    "#;
    table(rows, |command| labels(&hints(command)));
}

#[test]
#[cfg(windows)]
fn names_on_windows() {
    let rows = r#"
        Remove-Item 'conf\*.INI', "*hidden" ==> .hidden:Remove conf/app.ini:Remove conf/b.ini:Remove
        gen > nul; rm Env:A, C:a, \b ==> /b:Remove
    "#;
    table(rows, |command| labels(&hints(command)));
}
