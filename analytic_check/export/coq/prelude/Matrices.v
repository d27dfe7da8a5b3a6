(* Lemmas for ranks. No statement depends on them, so a referee need not read this. *)

From Coq Require Import Reals List Lra Lia.
From Coquelicot Require Import Coquelicot.
From Claims Require Import Definitions.
Open Scope R_scope.

Fixpoint each_from (i n : nat) (P : nat -> Prop) := match n with O => True | S k => P i /\ each_from (S i) k P end.

Lemma each n P : each_from 0 n P -> forall i, (i < n)%nat -> P i.
Proof.
  enough (K : forall s, each_from s n P -> forall i, (s <= i < s + n)%nat -> P i) by (intros H i L; apply (K _ H); lia).
  induction n; simpl; intros s H i L; [lia |].
  destruct H as [H K], (Nat.eq_dec s i) as [<- |]; [trivial | apply (IHn _ K); lia].
Qed.

Lemma each_pair m n (P : nat -> nat -> Prop) :
  each_from 0 m (fun i => each_from 0 n (P i)) -> forall i, (i < m)%nat -> forall j, (j < n)%nat -> P i j.
Proof. intros H i L. apply each. now apply (each _ _ H). Qed.

Lemma by_entries F p J :
  each_from 0 (length (F p)) (fun i => each_from 0 (length p) (fun j =>
    is_derive (fun t => item (F (with_item p j t)) i) (item p j) (entry J i j))) -> is_jacobian F p J.
Proof. exact (each_pair _ _ _). Qed.

Lemma total_equal n f g : (forall i, (i < n)%nat -> f i = g i) -> total n f = total n g.
Proof. induction n; simpl; intros H; [| rewrite IHn, H]; auto. Qed.

Lemma total_le n f g : (forall i, (i < n)%nat -> f i <= g i) -> total n f <= total n g.
Proof. induction n; simpl; intros H; [lra | apply Rplus_le_compat; auto]. Qed.

Lemma total_zero n : total n (fun _ => 0) = 0.
Proof. induction n; simpl; lra. Qed.

Lemma total_plus n f g : total n (fun i => f i + g i) = total n f + total n g.
Proof. induction n; simpl; lra. Qed.

Lemma total_times n c f : total n (fun i => c * f i) = c * total n f.
Proof. induction n; simpl; [| rewrite IHn]; ring. Qed.

Lemma total_abs n f : Rabs (total n f) <= total n (fun i => Rabs (f i)).
Proof. induction n; simpl; [rewrite Rabs_R0 | pose proof (Rabs_triang (total n f) (f n))]; lra. Qed.

Lemma total_swap m n f : total m (fun i => total n (f i)) = total n (fun j => total m (fun i => f i j)).
Proof. induction m; simpl; [now rewrite total_zero | now rewrite IHm, total_plus]. Qed.

Lemma total_one n k f : (k < n)%nat -> total n (fun i => if Nat.eqb i k then f i else 0) = f k.
Proof.
  induction n; simpl; intros L; [lia |]. destruct (Nat.eqb_spec n k) as [-> |]; [| rewrite IHn by lia; ring].
  rewrite (total_equal _ _ (fun _ => 0)), total_zero; [ring |]. intros i K. destruct (Nat.eqb_spec i k); [lia | trivial].
Qed.

(* If c A = 0, and each row of A is nearer to that of d I than 0 is, then c = 0. *)
Lemma dominant r d A c :
  (forall i, (i < r)%nat -> total r (fun k => Rabs (A i k - if Nat.eqb i k then d else 0)) <= d - 1) ->
  (forall k, (k < r)%nat -> total r (fun i => c i * A i k) = 0) -> forall i, (i < r)%nat -> c i = 0.
Proof.
  intros D Z i L. set (size := total r (fun k => Rabs (c k))).
  assert (d * size <= (d - 1) * size).
  { unfold size. rewrite <- !total_times.
    apply Rle_trans with (total r (fun k => total r (fun i => Rabs (c i) * Rabs (A i k - if Nat.eqb i k then d else 0)))).
    - apply total_le. intros k K. rewrite (total_equal _ _ _ (fun i _ => eq_sym (Rabs_mult _ _))).
      eapply Rle_trans; [| apply total_abs].
      rewrite (total_equal _ _ (fun i => c i * A i k + if Nat.eqb i k then - (d * c i) else 0))
        by (intros j _; destruct (Nat.eqb j k); ring).
      rewrite total_plus, Z, total_one, Rplus_0_l, Rabs_Ropp, Rabs_mult by trivial.
      apply Rmult_le_compat_r; [apply Rabs_pos | apply Rle_abs].
    - rewrite total_swap. apply total_le. intros k K. rewrite total_times, Rmult_comm.
      apply Rmult_le_compat_r; [apply Rabs_pos | auto]. }
  assert (Rabs (c i) <= size).
  { rewrite <- (total_one r i (fun k => Rabs (c k)) L). apply total_le. intros k _.
    destruct (Nat.eqb k i); [lra | apply Rabs_pos]. }
  apply Rabs_eq_0. pose proof (Rabs_pos (c i)). lra.
Qed.

Fixpoint whole_total (n : nat) (f : nat -> Z) := match n with O => 0%Z | S k => (whole_total k f + f k)%Z end.
Definition whole_entry (A : list (list Z)) (i j : nat) := nth j (nth i A nil) 0%Z.
Definition place (l : list nat) (k : nat) := nth k l O.

Lemma whole_total_correct n f : IZR (whole_total n f) = total n (fun i => IZR (f i)).
Proof. induction n; simpl; [| rewrite plus_IZR, IHn]; trivial. Qed.

(* A B is near d I, whatever is within 1 of each entry of A. *)
Definition nearly_inverse r A B d := forallb (fun i => whole_total r (fun k =>
  Z.abs (whole_total r (fun j => whole_entry A i j * whole_entry B j k) - if Nat.eqb i k then d else 0) +
  whole_total r (fun j => Z.abs (whole_entry B j k))) <=? d - 1)%Z (seq 0 r).

Lemma by_inverse r n M columns scale A B d :
  each_from 0 r (fun i => each_from 0 r (fun j => -1 <= scale * M i (place columns j) - IZR (whole_entry A i j) <= 1)) ->
  (forallb (fun j => place columns j <? n) (seq 0 r) && nearly_inverse r A B d = true)%bool -> independent r n M.
Proof.
  intros N [C I]%andb_prop c Z. unfold nearly_inverse in I. rewrite forallb_forall in C, I.
  apply (dominant r (IZR d) (fun i k => total r (fun j => scale * M i (place columns j) * IZR (whole_entry B j k)))).
  - intros i L. rewrite <- minus_IZR. eapply Rle_trans; [| apply IZR_le, Z.leb_le, (I i), in_seq; lia].
    rewrite whole_total_correct. apply total_le. intros k K.
    rewrite plus_IZR, abs_IZR, minus_IZR, !whole_total_correct.
    rewrite (total_equal _ _ (fun j => IZR (whole_entry A i j * whole_entry B j k) +
      (scale * M i (place columns j) - IZR (whole_entry A i j)) * IZR (whole_entry B j k))), total_plus
      by (intros; rewrite mult_IZR; ring).
    match goal with |- Rabs (?a + ?b - _) <= Rabs (_ - ?e) + _ =>
      replace (a + b - _) with (a - e + b) by (destruct (Nat.eqb i k); ring) end.
    eapply Rle_trans; [apply Rabs_triang | apply Rplus_le_compat_l]. eapply Rle_trans; [apply total_abs | apply total_le].
    intros j J. rewrite Rabs_mult, abs_IZR. rewrite <- Rmult_1_l.
    apply Rmult_le_compat_r; [apply Rabs_pos | apply Rabs_le, (each_pair _ _ _ N i L j J)].
  - intros k K. rewrite (total_equal _ _ _ (fun i _ => eq_sym (total_times _ _ _))), total_swap.
    rewrite <- (total_zero r). apply total_equal. intros j J.
    rewrite (total_equal _ _ (fun i => scale * IZR (whole_entry B j k) * (c i * M i (place columns j)))) by (intros; ring).
    rewrite total_times, Z; [ring | apply Nat.ltb_lt, C, in_seq; lia].
Qed.

Definition spanned n (M : nat -> nat -> R) rows i :=
  exists c, forall j, (j < n)%nat -> M i j = total (length rows) (fun k => c k * M (place rows k) j).

Lemma own_row n M rows k : (k <? length rows) = true -> spanned n M rows (place rows k).
Proof.
  intros L%Nat.ltb_lt. exists (fun i => if Nat.eqb i k then 1 else 0). intros j _.
  rewrite <- (total_one _ k (fun k => M (place rows k) j) L). apply total_equal. intros i _. destruct (Nat.eqb i k); ring.
Qed.

Lemma other_row n M rows i c :
  each_from 0 n (fun j => M i j = total (length rows) (fun k => item c k * M (place rows k) j)) -> spanned n M rows i.
Proof. exists (item c). now apply each. Qed.

(* Any n + 1 vectors of n numbers are dependent. Two combinations clear all but the last column, and one of those clears it. *)
Lemma too_many n : forall v : nat -> nat -> R, exists c,
  (exists i, (i <= n)%nat /\ c i <> 0) /\ forall j, (j < n)%nat -> total (S n) (fun i => c i * v i j) = 0.
Proof.
  induction n; intros v.
  { exists (fun _ => 1). split; [exists O; split; [trivial | lra] | lia]. }
  destruct (IHn v) as [c [[p [P Cp]] C]].
  destruct (IHn (fun i => if Nat.eqb i p then v (S n) else v i)) as [e [[q [Q Eq]] E]].
  set (c' i := if Nat.eqb i (S n) then 0 else c i).
  set (e' i := if Nat.eqb i (S n) then e p else if Nat.eqb i p then 0 else e i).
  assert (C' : forall j, total (S (S n)) (fun i => c' i * v i j) = total (S n) (fun i => c i * v i j)).
  { intros. change (total (S (S n)) ?f) with (total (S n) f + f (S n)). unfold c'. rewrite Nat.eqb_refl, Rmult_0_l, Rplus_0_r.
    apply total_equal. intros i L. destruct (Nat.eqb_spec i (S n)); [lia | trivial]. }
  assert (E' : forall j, (j < n)%nat -> total (S (S n)) (fun i => e' i * v i j) = 0).
  { intros j J. rewrite <- (E j J). change (total (S (S n)) ?f) with (total (S n) f + f (S n)). unfold e'.
    rewrite Nat.eqb_refl, <- (total_one (S n) p (fun i => e i * v (S n) j)), <- total_plus by lia.
    apply total_equal. intros i L. destruct (Nat.eqb_spec i (S n)); [lia |]. destruct (Nat.eqb i p); ring. }
  set (a := total (S (S n)) (fun i => c' i * v i n)). set (b := total (S (S n)) (fun i => e' i * v i n)).
  assert (Cp' : c' p <> 0) by (unfold c'; destruct (Nat.eqb_spec p (S n)); [lia | trivial]).
  assert (Ep' : e' p = 0) by (unfold e'; rewrite Nat.eqb_refl; destruct (Nat.eqb_spec p (S n)); [lia | trivial]).
  destruct (Req_dec a 0) as [A | A]; [| destruct (Req_dec b 0) as [B | B]].
  - exists c'. split; [exists p; auto |]. intros j J. destruct (Nat.eq_dec j n) as [-> |]; [trivial | rewrite C'; apply C; lia].
  - exists e'. split; [| intros j J; destruct (Nat.eq_dec j n) as [-> |]; [trivial | apply E'; lia]].
    destruct (Nat.eqb_spec q p) as [-> | N]; [exists (S n) | exists q]; (split; [lia |]); unfold e'.
    + now rewrite Nat.eqb_refl.
    + destruct (Nat.eqb_spec q (S n)), (Nat.eqb_spec q p); trivial; lia.
  - exists (fun i => b * c' i + - a * e' i). split; [exists p; split; [lia | rewrite Ep'; nra] |]. intros j J.
    rewrite (total_equal _ _ (fun i => b * (c' i * v i j) + - a * (e' i * v i j))), total_plus, !total_times by (intros; ring).
    destruct (Nat.eq_dec j n) as [-> |]; [fold a b | rewrite C', C, E' by lia]; ring.
Qed.

Lemma any_row M rows i (n := length rows) : independent n n (fun k => M (place rows k)) -> spanned n M rows i.
Proof.
  intros I. destruct (too_many n (fun k => if Nat.eqb k n then M i else M (place rows k))) as [c [[p [P Cp]] C]].
  assert (K : forall j, (j < n)%nat -> total n (fun k => c k * M (place rows k) j) + c n * M i j = 0).
  { intros j J. rewrite <- (C j J). simpl. rewrite Nat.eqb_refl. f_equal.
    apply total_equal. intros k L. destruct (Nat.eqb_spec k n); [lia | trivial]. }
  assert (c n <> 0).
  { intros Z. apply Cp. destruct (Nat.eq_dec p n) as [-> |]; [trivial | apply I; [| lia]].
    intros j J. specialize (K j J). rewrite Z in K. lra. }
  exists (fun k => - / c n * c k). intros j J. fold n.
  rewrite (total_equal _ _ _ (fun k _ => Rmult_assoc _ _ _)), total_times.
  replace (total _ _) with (- (c n * M i j)) by (specialize (K j J); lra). now field.
Qed.

Lemma by_rows m n M rows : forallb (fun k => place rows k <? m) (seq 0 (length rows)) = true ->
  independent (length rows) n (fun k => M (place rows k)) -> each_from 0 m (spanned n M rows) -> has_rank m n M (length rows).
Proof.
  rewrite forallb_forall. intros R I S. exists (place rows). repeat split; trivial; [| exact (each _ _ S)].
  intros k K. apply Nat.ltb_lt, R, in_seq. lia.
Qed.
